"""elicitations"""

from seizu_server.routes.common import resource

router = resource("elicitations")
