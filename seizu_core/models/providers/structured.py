"""Ask a model for JSON: by its provider's schema, else as a tool call, else as text."""

from msgspec.structs import replace

from seizu_core.models.port import ModelRequest
from seizu_core.models.providers.wire import Features

JSON_REFUSALS = {
    "schema": r".*(?:response.?format|schema|structured|grammar|\.format)",
    "json_tool": r".*(?:tool|function)",
}


def asking_for_json(request: ModelRequest, features: Features, takes_schema: bool) -> ModelRequest:
    """Return the request with its `reply_schema` only if that is to be sent as a schema."""
    if not (spec := request.reply_schema) or (takes_schema and features.use("schema")):
        return request
    if not features.use("json_tool"):
        return replace(request, reply_schema=None)
    # The call is not forced, since Claude refuses that while it thinks.
    system = f"{request.system} Give it by calling `{spec.name}`."
    return replace(request, system=system, tools=[spec], reply_schema=None)
