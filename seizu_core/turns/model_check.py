"""Hold a short real exchange with the configured model, to show what works.

It goes through the ledger as a turn does, and leaves no session.
"""

import asyncio
import secrets
from contextlib import aclosing
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.context.fitting import Prompt
from seizu_core.agent.model_call import CallPolicy, ModelCaller, ModelResources, Reply
from seizu_core.agent.planning.structured import object_in, object_schema
from seizu_core.agent.transcript import Transcript
from seizu_core.graph.rows import RowLimits
from seizu_core.models.facts import ModelFacts
from seizu_core.models.pool import ModelPool
from seizu_core.models.port import ToolSpec
from seizu_core.models.providers.negotiation import Refusals
from seizu_core.store.sessions import new_id
from seizu_core.turns.preparation import open_resources
from seizu_core.turns.selection import select_models
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.events import Event, NoticeEvent
from seizu_core.types.messages import Message, ToolMessage, UserMessage
from seizu_core.types.profiles import StageModel
from seizu_core.types.turn_requests import Selection
from seizu_core.util.errors import BudgetExhaustedError, ModelError
from seizu_core.util.text import compact_json, counted

_SYSTEM = "This is a test of the connection. Use the tool when you are asked to. Be brief."
_TOOL = ToolSpec(
    "count_buckets", "Count the buckets of an account.", object_schema(account={"type": "string"})
)
_QUESTION = UserMessage(text="How many buckets has the account prod? Call count_buckets.")
_FOLLOW_UP = UserMessage(text="Is that a prime number? Work it out, and answer in one word.")
_JSON = ToolSpec("verdict", "Give the verdict.", object_schema(is_even={"type": "boolean"}))
_JSON_QUESTION = UserMessage(text='Is 4 even? Reply with JSON such as {"is_even": false}.')
_PADDING = "This line only makes the prompt long enough for the provider to cache it.\n"
_PADDING_LINES = 320  # About 4,800 tokens. Some models cache nothing under 4,096.
_LEAST_WINDOW_TO_PAD = 16_000
_MOST_OUTPUT = 4096  # Limit (models): Each reply to `doctor --call-model` is cut at {} tokens.


class Check(Struct, frozen=True):
    id: str
    status: Literal["ok", "note", "problem"]
    message: str
    fix: str = ""


async def check_model(scope: UserScope) -> list[Check]:
    """Return what works. Raise ModelError if the model does not answer at all."""
    actor = scope.require("chat:use", to="call a model")
    usual = select_models(scope, Selection())
    assert usual
    most = min(scope.settings.chat_llm_max_tokens or _MOST_OUTPUT, _MOST_OUTPUT)
    # Diagnostics are kept with a session, and there is none.
    changes = {"chat_llm_cache_diagnostics": False, "chat_llm_max_tokens": most}
    settings = scope.settings.model_copy(update=changes)
    async with aclosing(ModelPool(settings)) as models:
        endpoint = models.endpoint(usual.base.model)
        Refusals(endpoint).forget()  # The user may have mended the server.
        main = usual.base
        if main.effort == "default" and endpoint.facts.efforts:  # Some think only when asked to.
            main = StageModel(model=main.model, effort="low")
        resources = open_resources(settings, usual.with_only(main), models)
        tools = scope.tool_context(actor, None, RowLimits(1))
        transcript = Transcript(tools, "doctor", new_id(), _QUESTION)
        # A local server is slow to read a long prompt, and charges nothing for it.
        is_hosted = bool(endpoint.facts.provider) and not endpoint.provider.startswith("ollama")
        is_padded = is_hosted and endpoint.window >= _LEAST_WINDOW_TO_PAD
        try:
            async with asyncio.timeout(settings.chat_turn_timeout_seconds):
                return await _Exchange(resources, transcript, endpoint.facts, is_padded).run()
        except TimeoutError:
            raise ModelError(
                f"{endpoint.name} did not finish in {settings.chat_turn_timeout_seconds:g} s.",
                hint="Raise CHAT_TURN_TIMEOUT_SECONDS, or use a faster model.",
            ) from None


class _Exchange:
    def __init__(
        self, resources: ModelResources, transcript: Transcript, facts: ModelFacts, is_padded: bool
    ) -> None:
        self._caller = ModelCaller(resources, transcript, self._on_event, CallPolicy())
        self._transcript = transcript
        self._facts = facts
        self._is_padded = is_padded
        padding = _PADDING * _PADDING_LINES if is_padded else ""
        self._prompt = Prompt(f"{padding}{_SYSTEM}", [_TOOL])
        self._messages: list[Message] = [_QUESTION]
        self._replies: list[Reply] = []
        self._dropped_effort = ""

    async def run(self) -> list[Check]:
        first = await self._next_reply()
        try:
            tools = await self._tools(first)
        except (ModelError, BudgetExhaustedError) as error:
            message = f"The exchange broke off. {error.message}"
            tools = Check("tools", "problem", message, error.hint)
        return [tools, self._thinking(), self._cache(), await self._json(), self._cost()]

    def _on_event(self, event: Event) -> None:
        if isinstance(event, NoticeEvent) and event.code == "effort_unsupported":
            self._dropped_effort = event.message

    async def _next_reply(self) -> Reply:
        prompt = replace(self._prompt, turn=[*self._messages])
        reply = await self._caller.call(prompt, lambda _: None)
        if reply.finish.reason == "refusal":
            raise reply.refusal()
        self._messages.append(reply.message)
        self._replies.append(reply)
        return reply

    def _answer_calls(self, reply: Reply, count: int) -> None:
        for call in reply.message.tool_calls:
            content = compact_json({"buckets": count})
            self._messages.append(ToolMessage(call_id=call.id, tool=call.name, content=content))

    async def _tools(self, first: Reply) -> Check:
        if not any(call.name == _TOOL.name for call in first.message.tool_calls):
            fix = "Seizu needs tool calls. Turn them on in the server, or use another model."
            return Check("tools", "problem", "It did not call the tool that it was asked to.", fix)
        count = 100 + secrets.randbelow(900)  # It can know this only from the result.
        self._answer_calls(first, count)
        answer = await self._next_reply()
        self._answer_calls(answer, count)
        self._messages.append(_FOLLOW_UP)
        await self._next_reply()
        if str(count) not in answer.message.text:
            message = "It called the tool, but its answer did not use the result."
            return Check("tools", "note", message, "A stronger model will answer better.")
        return Check("tools", "ok", "It called a tool, used the result and took a follow-up.")

    def _thinking(self) -> Check:
        messages = [reply.message for reply in self._replies]
        if self._dropped_effort:
            return Check("thinking", "note", self._dropped_effort)
        if any(message.thinking for message in messages):
            was_returned = any(message.has_state for message in messages[:-1])
            ending = ", and was accepted when it was sent back." if was_returned else "."
            return Check("thinking", "ok", f"Its thinking is shown{ending}")
        if any(message.has_state for message in messages):
            return Check("thinking", "note", "It thinks, but its provider gave no summary to show.")
        if self._facts.efforts:
            return Check("thinking", "note", "It showed no thinking on these easy questions.")
        fix = "If it does, say so in SEIZU_MODEL_FACTS with reasoning=true."
        return Check("thinking", "note", "It is not known to reason, and showed no thinking.", fix)

    def _cache(self) -> Check:
        usage = self._transcript.usage
        if usage.cache_read_tokens:
            share = f"{usage.cache_read_tokens:,} of {usage.input_tokens:,}"
            return Check("cache", "ok", f"{share} input tokens were read from the cache.")
        if not self._is_padded:
            message = "No cache read was reported, but the prompt may have been too short for one."
            return Check("cache", "note", message)
        fix = "Check CHAT_LLM_PROMPT_CACHE_ENABLED, and that a gateway passes caching on."
        message = "No cache read was reported, so long sessions cost more."
        return Check("cache", "note", message, fix)

    async def _json(self) -> Check:
        prompt = Prompt("Reply with one JSON object.", turn=[_JSON_QUESTION], reply_schema=_JSON)
        fix = "Plans need it. Set CHAT_LLM_PLANNER_MODEL, or CHAT_ORCHESTRATOR_ENABLED=false."
        try:
            reply = await self._caller.call(prompt, lambda _: None)
            found = object_in(reply, _JSON)
        except (ModelError, BudgetExhaustedError, ValueError) as error:
            return Check("json", "note", f"Structured output failed. {error}", fix)
        if not isinstance(found["is_even"], bool):
            return Check("json", "note", "Its structured output did not follow the schema.", fix)
        return Check("json", "ok", "Its structured output follows the schema.")

    def _cost(self) -> Check:
        usage = self._transcript.usage
        tokens = counted(usage.input_tokens + usage.output_tokens, "token")
        price = "an unknown price" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
        message = f"This took {counted(usage.calls, 'call')} and {tokens}, at {price}."
        return Check("cost", "ok", message)
