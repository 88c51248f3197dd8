"""Encode a request in OpenAI's Responses format. Nothing is stored with the provider."""

from msgspec.structs import asdict

from seizu_core.models.port import Accepted, ModelRequest, ToolSpec
from seizu_core.models.providers.replay import STATE_REFUSAL, Replay, replay
from seizu_core.models.providers.responses_stream import ResponsesDecoder
from seizu_core.models.providers.structured import JSON_REFUSALS, asking_for_json
from seizu_core.models.providers.wire import (
    Features,
    Json,
    WireFormat,
    WireRequest,
    data_url,
    refusing,
    unless_refused,
    without_none,
)
from seizu_core.types.messages import (
    AssistantMessage,
    Message,
    Part,
    ProviderState,
    TextPart,
    ToolCall,
    ToolMessage,
    UserMessage,
)

_FEWEST_OUTPUT_TOKENS = 16  # OpenAI refuses less.


class ResponsesFormat(WireFormat):
    name = "responses"
    title = "OpenAI's Responses format"
    refusals = {
        "encrypted_reasoning": refusing("include|encrypted content is not"),
        "state": STATE_REFUSAL + r"|.*item .*(?:not found|without its required)",
        "summary": refusing("summar"),
        "temperature": refusing("temperature"),
        "tool_choice": refusing("tool_choice"),
        "effort": refusing("reasoning"),
        **JSON_REFUSALS,
        "late_tools": r"",
    }

    def path(self, base: str) -> str:
        return base.removesuffix("/chat/completions").removesuffix("/responses") + "/responses"

    def decoder(self) -> ResponsesDecoder:
        return ResponsesDecoder(self._endpoint)

    def encode(self, request: ModelRequest, features: Features) -> WireRequest:
        endpoint = self._endpoint
        request = asking_for_json(request, features, endpoint.facts.takes_schema)
        sent = replay(request, endpoint, features, takes_late_tools=endpoint.takes_late_tools)
        reasoning = unless_refused(request.reasoning, features)
        # A gateway's own name for a model shows that it reasons by being refused in chat.
        is_unlisted = not endpoint.facts.efforts and "format:chat" in features.refused
        reasons = bool(endpoint.facts.efforts) or is_unlisted
        wants_summary = reasons and reasoning.level != "none" and features.use("summary")
        options = {"effort": reasoning.level, "summary": "auto" if wants_summary else None}
        temperature = None if is_unlisted else features.temperature(request)
        is_sealed = reasons and features.use("encrypted_reasoning")
        most = request.max_tokens
        body = {
            "model": endpoint.model,
            "instructions": request.system,
            "input": _input(sent),
            "tools": [*map(_tool, sent.tools)] or None,
            "tool_choice": "none" if features.forbids_tools(request) else None,
            "text": request.reply_schema and {"format": _json_schema(request.reply_schema)},
            "reasoning": without_none(options) or None,
            "include": ["reasoning.encrypted_content"] if is_sealed else None,
            "temperature": temperature,
            "max_output_tokens": most and max(most, _FEWEST_OUTPUT_TOKENS),
            "store": False,
            "stream": True,
        }
        return WireRequest(without_none(body), Accepted("", temperature, reasoning.dropped))


def _input(sent: Replay) -> list[Json]:
    items: list[Json] = []
    for index, message in enumerate(sent.messages):
        items += _items(message)
        if late := sent.late_tools.get(index):
            tools = [*map(_tool, late)]
            items.append({"type": "additional_tools", "role": "developer", "tools": tools})
    return items


def _items(message: Message) -> list[Json]:
    match message:
        case UserMessage() if message.images:
            urls = map(data_url, message.images)
            images = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in urls]
            caption = {"type": "input_text", "text": message.content}
            return [{"type": "message", "role": "user", "content": [caption, *images]}]
        case UserMessage():
            return [{"type": "message", "role": "user", "content": message.content}]
        case ToolMessage():
            output = {"call_id": message.call_id, "output": message.content}
            return [{"type": "function_call_output", **output}]
        case AssistantMessage():
            return _reply_items(message)


def _reply_items(message: AssistantMessage) -> list[Json]:
    """An item with an id needs the reasoning before it, and reasoning needs an item after it."""
    thoughts = message.states("reasoning_item")
    # The provider kept nothing, so it could not look up an item that has only an id.
    has_contents = all(t.get("encrypted_content") or t.get("content") for t in thoughts)
    # Seizu may have rewritten a text, but a call lacks an id only if its server gave it none.
    texts = (part for part in message.parts if isinstance(part, TextPart) and part.text.strip())
    is_whole = bool(thoughts) and has_contents and all(t.provider_state.get("id") for t in texts)
    items = [item for part in message.parts if (item := _item(part, is_whole))]
    while items and items[-1].get("type") == "reasoning":
        items.pop()
    return items


def _item(part: Part, with_reasoning: bool) -> Json | None:
    match part:
        case ProviderState(kind="reasoning_item") if with_reasoning:
            return part.data
        case ToolCall():
            id_ = part.provider_state.get("id") if with_reasoning else None
            call = {"call_id": part.id, "name": part.name, "arguments": part.arguments}
            return without_none({"type": "function_call", "id": id_, **call})
        case TextPart() if part.text.strip():
            state = part.provider_state
            item: Json = {"type": "message", "role": "assistant", "content": part.text}
            if with_reasoning and state.get("id"):
                content = [{"type": "output_text", "text": part.text, "annotations": []}]
                item |= {"id": state["id"], "status": "completed", "content": content}
            return without_none(item | {"phase": state.get("phase")})
    return None


def _tool(tool: ToolSpec) -> Json:
    """Return a tool that is not strict, which would make every optional argument required."""
    return {"type": "function", **asdict(tool), "strict": False}


def _json_schema(spec: ToolSpec) -> Json:
    return {"type": "json_schema", "name": spec.name, "strict": True, "schema": spec.parameters}
