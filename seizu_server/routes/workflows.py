"""workflows"""

from seizu_server.routes.common import resource

router = resource("workflows")
