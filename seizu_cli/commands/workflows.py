"""seizu workflows"""

from seizu_cli.groups import noun

app = noun("workflows")
