"""seizu files"""

from seizu_cli.groups import noun

app = noun("files")
