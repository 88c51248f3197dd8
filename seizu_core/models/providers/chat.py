"""Encode a request for chat completions, in the dialect of each provider that speaks it."""

from msgspec.structs import asdict

from seizu_core.models.port import Accepted, ModelRequest, ToolSpec
from seizu_core.models.providers import claude
from seizu_core.models.providers.chat_stream import CALL_STATE, ChatDecoder
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.providers.replay import STATE_REFUSAL, Replay, replay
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
from seizu_core.models.reasoning import Reasoning
from seizu_core.types.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage

_REFUSE_REASONING_CONTENT = ("cerebras", "groq")
# Google's value for a call that Gemini did not make.
_UNSIGNED = "skip_thought_signature_validator"


class ChatFormat(WireFormat):
    name = "chat"
    title = "OpenAI's chat format"
    refusals = {
        "state": STATE_REFUSAL,
        "reasoning_content": refusing("reasoning_content"),
        "reasoning_details": refusing("reasoning_details"),
        "thinking_blocks": refusing("thinking_blocks"),
        "thinking_config": refusing("extra_body|thinking.?config|include_thoughts|thinking.level"),
        "cache_control": refusing("cache_control"),
        "max_tokens": refusing("max_completion_tokens"),
        "max_completion_tokens": refusing("max_completion_tokens"),
        "temperature": refusing("temperature"),
        "stream_options": refusing("stream_options"),
        "tool_choice": refusing("tool_choice"),
        "effort": refusing(r"reasoning\b|reasoning_?effort|think"),
        **JSON_REFUSALS,
    }

    def __init__(self, endpoint: Endpoint, *, through_litellm: bool = False) -> None:
        super().__init__(endpoint)
        self._through_litellm = through_litellm

    def path(self, base: str) -> str:
        base = base.removesuffix("/chat/completions").removesuffix("/responses")
        if self._endpoint.provider == "gemini":  # The address may be that of Google's own format.
            if self._endpoint.is_own_host:
                base = "/v1beta"
            if base.endswith("/v1beta"):
                base += "/openai"
        return base + "/chat/completions"

    def decoder(self) -> ChatDecoder:
        return ChatDecoder(self._endpoint)

    def encode(self, request: ModelRequest, features: Features) -> WireRequest:
        facts, is_claude = self._facts, self._facts.family == "claude"
        # A gateway may give Claude a schema as a forced tool call, which its thinking forbids.
        request = asking_for_json(request, features, facts.takes_schema and not is_claude)
        sent = replay(request, self._endpoint, features)
        reasoning = claude.allowed_reasoning(self._reasoning(request, features), sent)
        thinks = is_claude and claude.will_think(facts, reasoning)
        temperature = None if thinks else features.temperature(request)
        marks = claude.cache_marks(request, sent, features) if is_claude else set()
        body = {
            "model": self._endpoint.model,
            "messages": self._messages(request.system, sent, marks, features),
            "tools": [*map(function_tool, sent.tools)] or None,
            "tool_choice": "none" if features.forbids_tools(request) else None,
            "response_format": request.reply_schema and _json_schema(request.reply_schema),
            "temperature": temperature,
            **self._output_limit(request.max_tokens, features),
            **self._reasoning_fields(reasoning, features),
            "stream": True,
            "stream_options": {"include_usage": True} if features.use("stream_options") else None,
        }
        accepted = Accepted(sent.prefix, temperature, reasoning.dropped)
        return WireRequest(without_none(body), accepted)

    def _reasoning(self, request: ModelRequest, features: Features) -> Reasoning:
        has_no_other_format = {"format:chat", "format:responses"} <= set(features.refused)
        if not (has_no_other_format and request.tools):
            return unless_refused(request.reasoning, features)
        can_stop = "none" in self._facts.efforts or not self._facts.efforts
        why = "its server has no Responses API, and takes no reasoning beside tools without it"
        was_wanted = request.reasoning.level != "none"
        return Reasoning("none" if can_stop else None, dropped=why if was_wanted else "")

    def _output_limit(self, most: int | None, features: Features) -> Json:
        if most is None:
            return {}
        names = ["max_tokens", "max_completion_tokens"]
        is_translated = self._through_litellm or self._endpoint.provider != "openai"
        if self._facts.family == "openai" and self._facts.efforts and not is_translated:
            names.reverse()
        return {names[0] if features.use(names[0]) else names[1]: most}

    def _reasoning_fields(self, reasoning: Reasoning, features: Features) -> Json:
        provider, level, budget = self._endpoint.provider, reasoning.level, reasoning.budget
        if provider == "openrouter":
            wanted = without_none({"effort": level, "max_tokens": budget})
            return {"reasoning": wanted or None}
        if provider == "gemini" and self._facts.efforts:
            # Gemini refuses `reasoning_effort` beside this, and only from version 3 has levels.
            may_configure = level is None or self._facts.version >= (3, 0)
            if may_configure and features.use("thinking_config"):
                config = without_none({"include_thoughts": True, "thinking_level": level})
                return {"extra_body": {"google": {"thinking_config": config}}}
        if budget:
            return {"thinking": {"type": "enabled", "budget_tokens": budget}}
        if self._facts.family == "deepseek" and level:
            if level == "none":
                return {"thinking": {"type": "disabled"}}
            return {"thinking": {"type": "enabled"}, "reasoning_effort": level}
        return {"reasoning_effort": level}

    def _messages(
        self, system: str, sent: Replay, marks: set[int], features: Features
    ) -> list[Json]:
        messages = [{"role": "system", "content": system}]
        messages += (self._message(message, features) for message in sent.messages)
        return [_marked(m) if i in marks else m for i, m in enumerate(messages, claude.SYSTEM)]

    def _message(self, message: Message, features: Features) -> Json:
        match message:
            case UserMessage() if message.images:
                urls = map(data_url, message.images)
                images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
                caption = {"type": "text", "text": message.content}
                return {"role": "user", "content": [caption, *images]}
            case UserMessage():
                return {"role": "user", "content": message.content}
            case ToolMessage():
                return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
        reply = {"role": "assistant", "content": message.text or None}
        calls = [self._call(call, not number) for number, call in enumerate(message.tool_calls)]
        return reply | self._state(message, features) | ({"tool_calls": calls} if calls else {})

    def _state(self, message: AssistantMessage, features: Features) -> Json:
        state = message.provider_state
        state.pop("thinking_blocks", None)
        stored = message.states("thinking_block")
        if blocks := [block for block in stored if claude.is_returnable(block, self._facts)]:
            state["thinking_blocks"] = blocks
        is_repeated = "thinking_blocks" in state or "reasoning_details" in state
        if is_repeated or self._endpoint.provider in _REFUSE_REASONING_CONTENT:
            state.pop("reasoning_content", None)
        elif self._endpoint.provider == "deepseek" and self._facts.efforts:
            # While it thinks, DeepSeek wants the field on every reply, whoever wrote it.
            state.setdefault("reasoning_content", "")
        return {name: value for name, value in state.items() if features.use(name)}

    def _call(self, call: ToolCall, is_first: bool) -> Json:
        state = {name: value for name, value in call.provider_state.items() if name in CALL_STATE}
        if self._endpoint.provider == "gemini" and "extra_content" not in state:
            stored = state.pop("provider_specific_fields", None)  # Where LiteLLM keeps it.
            signature = stored.get("thought_signature") if isinstance(stored, dict) else None
            if signature or (is_first and self._facts.version >= (3, 0)):
                state["extra_content"] = {"google": {"thought_signature": signature or _UNSIGNED}}
        function = {"name": call.name, "arguments": call.arguments}
        return {"id": call.id, "type": "function", "function": function} | state


def function_tool(tool: ToolSpec) -> Json:
    return {"type": "function", "function": asdict(tool)}


def _json_schema(spec: ToolSpec) -> Json:
    schema = {"name": spec.name, "strict": True, "schema": spec.parameters}
    return {"type": "json_schema", "json_schema": schema}


def _marked(message: Json) -> Json:
    if not (content := message["content"]):
        return message
    *first, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return message | {"content": [*first, last | claude.CACHE_MARK]}
