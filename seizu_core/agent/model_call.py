"""Every call of a model passes here: choose, fit, reserve, stream, settle and retry."""

import asyncio
import math
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.budget.ledger import SHORTEST_USEFUL_REPLY, Ledger
from seizu_core.agent.budget.quote import Quote
from seizu_core.agent.context.cache_diagnostics import Fingerprint, diagnose, fingerprint
from seizu_core.agent.context.fitting import FittedPrompt, Prompt, fit
from seizu_core.agent.context.request import build_request
from seizu_core.agent.context.tokens import BYTES_PER_TOKEN, TokenCounter, texts_of
from seizu_core.agent.streaming import OnText, stream_into, wait_to_retry
from seizu_core.agent.transcript import Transcript
from seizu_core.models.assembler import ReplyAssembler
from seizu_core.models.pool import ModelPool
from seizu_core.models.port import REFUSAL_HINT, Finish, ModelRequest, SilenceError
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.usage import priced, reported_usage
from seizu_core.settings import Settings
from seizu_core.telemetry.genai import record_prompt, record_reply, tracing_chat, usage_attributes
from seizu_core.telemetry.tracing import Span
from seizu_core.types.events import Emit, NoticeEvent, UsageEvent
from seizu_core.types.messages import AssistantMessage, call_key, images_in
from seizu_core.types.profiles import Phase, StageModel, StageModels
from seizu_core.types.results import Usage
from seizu_core.util.errors import (
    ContextOverflowError,
    ModelError,
    SettingsError,
    TransientModelError,
)
from seizu_core.util.text import shorten

# While a request's bytes come to no more of the budget than this, they stand in for its tokens.
_UNCOUNTED_SHARE = 1 / 16


class Reply(NamedTuple):
    message: AssistantMessage
    finish: Finish

    def refusal(self) -> ModelError:
        """Return the error for a reply that the provider's safeguards stopped."""
        grounds = f" ({shorten(self.finish.detail, 300).rstrip('.')})" if self.finish.detail else ""
        return ModelError(
            f"The provider of {self.message.model} refused the request{grounds}.",
            hint=REFUSAL_HINT,
        )


class CallPolicy(NamedTuple):
    """This says which stage calls the model, and what that stage may spend."""

    phase: Phase = "assistant"
    closing_phase: Phase | None = None
    """A call that may use no tool belongs to this stage instead."""
    has_reserve: bool = True
    may_economise: bool = True


class ModelResources(Struct, frozen=True):
    """All the model calls of one turn share these."""

    settings: Settings
    stage_models: StageModels
    models: ModelPool
    ledger: Ledger
    noticed: set[str] = set()
    """These notices have been given, and are given only once in a turn."""

    def window(self, phase: Phase) -> int:
        """Return the context window of the stage's model, in tokens."""
        return self.models.endpoint(self.stage_models.stages[phase].model).window


class _PreparedCall(NamedTuple):
    stage_model: StageModel
    endpoint: Endpoint
    counter: TokenCounter
    fitted: FittedPrompt
    quote: Quote
    phase: Phase
    final: bool


class ModelCaller:
    """This calls the model for one conversation: that of a turn, a step or a stage."""

    def __init__(
        self, resources: ModelResources, transcript: Transcript, emit: Emit, policy: CallPolicy
    ) -> None:
        self.settings = resources.settings
        self.transcript = transcript
        self.emit = emit
        self._resources = resources
        self._ledger = resources.ledger
        self._policy = policy
        self._economy = resources.stage_models.economy if policy.may_economise else None
        self.is_past_share = False
        """While this is True, calls go to the economy model however much the turn has left."""
        self._economising = False
        self._output_limits: dict[str, list[int]] = defaultdict(list)
        self._accepted_tokens: dict[str, float] = {}
        """A model that has refused a conversation is sent no more than this many tokens."""

    async def call(self, prompt: Prompt, on_text: OnText, *, final: bool = False) -> Reply:
        """Return the reply, or raise BudgetExhaustedError. A `final` call may spend the reserve."""
        policy, final = self._policy, final and self._policy.has_reserve
        phase = policy.phase if prompt.may_call_tools else policy.closing_phase or policy.phase
        retries, most_retries, halved = 0, self.settings.chat_llm_max_retries, False
        while True:
            call, reply = await self._affordable(prompt, phase, final), ReplyAssembler()
            try:
                provider, session_id = call.endpoint.provider, self.transcript.session_id
                with tracing_chat(provider, call.endpoint.name, phase, session_id) as span:
                    await self._attempt(call, reply, on_text, span)
                break
            except (ModelError, SettingsError) as error:
                if reply.has_text:  # A second attempt would show it twice.
                    raise
                if isinstance(error, ContextOverflowError) and not halved:
                    halved = True
                    await self._halve(call, error)
                elif isinstance(error, TransientModelError) and retries < most_retries:
                    retries += 1
                    await wait_to_retry(error, retries, most_retries, self.emit)
                elif call.stage_model is self._economy:
                    self._economy, retries = None, 0
                    message = f"The economy model failed, so the main one goes on. {error.message}"
                    self.emit(NoticeEvent(code="economy_model", message=message))
                else:
                    raise
        if call.stage_model is self._economy:
            self.transcript.caveat("economy_model", _economy_notice(call.stage_model))
        assert reply.finish
        return Reply(_as_stored(reply, call), reply.finish)

    async def _affordable(self, prompt: Prompt, phase: Phase, final: bool) -> _PreparedCall:
        economy, ledger = self._economy, self._ledger
        if not (economy and (self._economising or self.is_past_share or ledger.past_soft_limit)):
            usual = await self._prepared(
                prompt, self._resources.stage_models.stages[phase], phase, final
            )
            # One large call can step over the soft limit. Fewer calls would not help, though.
            if not economy or ledger.can_pay(usual.quote, final) or ledger.left(final).calls < 1:
                return await self._shrunk_if_final(usual)
        cheaper = await self._shrunk_if_final(await self._prepared(prompt, economy, phase, final))
        if not self._economising and ledger.can_pay(cheaper.quote, final):
            self._economising = True
            self.emit(NoticeEvent(code="economy_model", message=_economy_notice(economy)))
        return cheaper

    async def _shrunk_if_final(self, call: _PreparedCall) -> _PreparedCall:
        """Cut a final call down to what the budget can pay, since a part beats no answer."""
        if call.final and not self._ledger.can_pay(call.quote, final=True):
            tokens = call.quote.input_within(self._ledger.left(True), 2 * SHORTEST_USEFUL_REPLY)
            prompt = call.fitted.prompt
            most = tokens / self._margin - call.counter.size(prompt.fixed_texts())
            with suppress(ContextOverflowError):
                return await self._prepared(prompt, call.stage_model, call.phase, True, most)
        return call

    async def _prepared(
        self,
        prompt: Prompt,
        stage_model: StageModel,
        phase: Phase,
        final: bool,
        most: float = math.inf,
    ) -> _PreparedCall:
        endpoint = self._resources.models.endpoint(stage_model.model)
        counter = TokenCounter(endpoint.facts)
        most = min(most, self._accepted_tokens.get(endpoint.name, math.inf))
        spare = Quote(endpoint.facts, 0, 0).input_within(self._ledger.left(final), 0)

        def prepare() -> _PreparedCall:
            fitted = fit(prompt, self.settings, endpoint.facts, counter, most)
            tokens = counter.size(fitted.texts(), spare * _UNCOUNTED_SHARE) * self._margin
            quote = Quote(endpoint.facts, math.ceil(tokens), fitted.max_output)
            return _PreparedCall(stage_model, endpoint, counter, fitted, quote, phase, final)

        return await asyncio.to_thread(prepare)  # A tokenizer takes up to a second to load.

    @property
    def _margin(self) -> float:
        return 1 + self.settings.chat_llm_context_safety_margin

    async def _halve(self, call: _PreparedCall, refusal: ContextOverflowError) -> None:
        """Limit later requests to half of what was sent, since the window is evidently wrong."""
        sent = await asyncio.to_thread(call.counter.size, texts_of(call.fitted.messages))
        try:
            await self._prepared(
                call.fitted.prompt, call.stage_model, call.phase, call.final, sent // 2
            )
        except ContextOverflowError:
            raise refusal from None
        self._accepted_tokens[call.endpoint.name] = sent // 2
        message = f"{refusal.message} Trying once more with half of the conversation."
        self.emit(NoticeEvent(code="context_overflow", message=message))

    async def _attempt(
        self, call: _PreparedCall, reply: ReplyAssembler, on_text: OnText, span: Span
    ) -> None:
        settings, model = self.settings, self._resources.models.model(call.stage_model.model)
        await model.ready()
        async with self._ledger.reserve(call.phase, call.quote, final=call.final) as reservation:
            (limits := self._output_limits[model.name]).append(reservation.max_output)
            request = build_request(
                call.fitted, call.endpoint.facts, call.stage_model.effort, limits, settings
            )
            self._report_on_request(call, request)
            record_prompt(span, request.system, call.fitted.messages)
            refused = False
            try:
                await stream_into(reply, model, request, self.emit, on_text)
            except ModelError as error:
                refused = not (reply.began or isinstance(error, SilenceError))
                raise
            finally:
                span.set(
                    {
                        "gen_ai.request.max_tokens": request.max_tokens,
                        "gen_ai.request.temperature": reply.accepted.temperature,
                    }
                )
                if not refused:  # A reply that failed or was stopped is still paid for.
                    reservation.used = self._usage(call, reply, reservation.max_output)
                    self.transcript.add_usage(model.name, call.phase, reservation.used)
                    used = UsageEvent(
                        usage=reservation.used,
                        model=model.name,
                        phase=call.phase,
                        reserved_output_tokens=int(reservation.amount.tokens)
                        - call.quote.input_tokens,
                    )
                    self.emit(used)
                    span.set(usage_attributes(reservation.used))
                    ending = reply.finish.reason if reply.finish else None
                    record_reply(span, lambda: reply.message(model.name, set()), ending)
        self._report_dropped_effort(call, reply.accepted.effort_dropped)

    def _report_dropped_effort(self, call: _PreparedCall, why: str) -> None:
        # The base model gets this notice as the turn starts.
        is_chosen = self._resources.stage_models.has_own_choice(call.phase, call.stage_model)
        if is_chosen and not call.endpoint.facts.efforts:
            why = "it is not known to reason. SEIZU_MODEL_FACTS can state that it does"
        message = f"{call.endpoint.name} was not sent the effort {call.stage_model.effort}: {why}."
        if why and call.stage_model.effort != "default" and message not in self._resources.noticed:
            self._resources.noticed.add(message)
            self.emit(NoticeEvent(code="effort_unsupported", message=message))

    def _report_on_request(self, call: _PreparedCall, request: ModelRequest) -> None:
        if call.fitted.cut:
            message = "Some input or results were cut to fit the model's window or the budget."
            self.transcript.caveat("context_cut", message)
        if not call.endpoint.facts.takes_images and any(map(images_in, call.fitted.prompt.turn)):
            message = f"{call.endpoint.name} is not known to see, so it was not shown the images."
            self.transcript.caveat("image_not_shown", message)
        if self.settings.chat_llm_cache_diagnostics:
            state = self.transcript.working_state
            name = f"fingerprint:{call_key(self.transcript.step_id, call.phase)}"
            late = call.endpoint.takes_late_tools
            model = f"{call.endpoint.name} {request.reasoning}"
            now = fingerprint(model, call.fitted, call.counter, takes_late_tools=late)
            if (before := state.get(name, Fingerprint)) and (cause := diagnose(before, now)):
                message = f"cache diagnostic [{self.transcript.session_id}:{call.phase}]: {cause}"
                self.emit(NoticeEvent(code="cache_diagnostic", message=message))
            state.put(name, now)

    def _usage(self, call: _PreparedCall, reply: ReplyAssembler, max_output: int) -> Usage:
        texts = call.fitted.texts()
        usage = reported_usage(call.endpoint.facts, reply.usage)
        received = min(-(-reply.size // BYTES_PER_TOKEN), max_output)
        if usage is None:
            sent = -(-call.counter.size(texts, math.inf) // BYTES_PER_TOKEN)
            sent = min(sent, call.quote.input_tokens)
            return priced(call.endpoint.facts, sent, received, estimated=True)
        if received and not usage.output_tokens:  # It ended before its output was reported.
            usage = priced(
                call.endpoint.facts,
                sent=usage.input_tokens,
                received=received,
                read=usage.cache_read_tokens,
                written=usage.cache_write_tokens,
                estimated=True,
            )
        # No tokenizer gets five characters of a prompt like this into a token.
        seen = usage.input_tokens
        # A local server turns the reply's schema into a grammar, and does not count it.
        # A provider may leave out earlier thinking.
        texts = [
            *replace(call.fitted.prompt, reply_schema=None).fixed_texts(),
            *texts_of(call.fitted.messages, with_reasoning=False),
        ]
        if seen < sum(map(len, texts)) / 5 and seen < 0.75 * (sent := call.counter.size(texts)):
            self.transcript.caveat(
                "prompt_truncated",
                f"{call.endpoint.name} read {seen:,} of about {sent:,} tokens, so its server may "
                "have dropped the rest. Set CHAT_LLM_CONTEXT_WINDOW_TOKENS to its real window.",
                once=True,
            )
        return usage


def _as_stored(reply: ReplyAssembler, call: _PreparedCall) -> AssistantMessage:
    """Return the message, with what a later request needs to repeat this one's start."""
    prompt = call.fitted.prompt
    earlier = (m for m in (*prompt.history.messages(), *prompt.turn) if m.role == "assistant")
    used_ids = {tool_call.id for message in earlier for tool_call in message.tool_calls}
    message = reply.message(call.endpoint.name, used_ids)
    is_bound = message.prefix and message.has_state
    steering = call.fitted.messages[len(call.fitted.lasting) :] if is_bound else []
    return message.model_copy(update={"steering": steering, "disclosed": [*prompt.disclosed]})


def _economy_notice(economy: StageModel) -> str:
    return f"The budget ran low, so the economy model, {economy.model}, took over."
