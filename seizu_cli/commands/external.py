"""seizu external"""

from seizu_cli.groups import noun

app = noun("external")
