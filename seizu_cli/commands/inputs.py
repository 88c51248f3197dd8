"""seizu inputs"""

from seizu_cli.groups import noun

app = noun("inputs")
