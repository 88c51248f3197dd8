"""Replies as gateways and other servers really send them, written out byte by byte."""

import json

import pytest

from tests.support.asking import PUBLIC, PUBLIC_ROWS
from tests.support.fake_provider.server import Server
from tests.support.fake_provider.wire import Response, event

CLAUDE, CHAT, RESPONSES = "anthropic/claude-opus-5-5", "gpt-4.1", "gpt-6.2-sol"
ARGUMENTS = json.dumps({"query": PUBLIC})
CALL = {"type": "tool_use", "id": "t1", "name": "graph__query", "input": {}}


@pytest.fixture
def served(ask):
    """Asks a model whose server gives these responses in turn. `sent` has what it was sent."""
    script = []

    def respond(path, headers, body):
        asked.sent.append(json.loads(body))
        return script.pop(0)

    async def asked(model, *responses):
        script[:] = responses
        url = f"http://127.0.0.1:{server.server_port}/v1"
        return await ask(chat_llm_model=model, chat_llm_base_url=url, chat_llm_max_retries=1)

    asked.sent = []
    server = Server(respond)
    yield asked
    server.close()


def stream(*events, kind="text/event-stream", **options):
    pieces = [each if isinstance(each, bytes) else event(each) for each in events]
    return Response(events=[pieces], headers={"Content-Type": kind}, **options)


def block(start, **delta):
    return [
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
    ]


def text_block(text):
    return block({"type": "text", "text": ""}, type="text_delta", text=text)


def call_block(start=CALL, streamed=ARGUMENTS):
    return block(start, type="input_json_delta", partial_json=streamed)


def claude(blocks, stop="end_turn", **options):
    usage = {"input_tokens": 9000, "output_tokens": 1}
    end = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 7}}
    start = {"type": "message_start", "message": {"usage": usage}}
    return stream(start, *blocks, *([end] if stop else []), **options)


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


HELLO = chunk("stop", content="Hello.")
WHOLE_HELLO = {"choices": [{"message": {"content": "Hello."}, "finish_reason": "stop"}]}


@pytest.mark.parametrize(
    ("model", "response"),
    [
        (CHAT, stream(HELLO, kind="application/json")),
        (CHAT, stream(b"\n: wait\n\n", json.dumps(WHOLE_HELLO, indent=1).encode())),
        (CHAT, stream(b"event: ping\ndata: 12:00:00\n\n", HELLO)),
        (CHAT, stream(HELLO, ending="disconnect")),
        (CLAUDE, claude([b"event: ping\ndata: {}\n\n", *text_block("Hello.")])),
        (CLAUDE, claude(text_block("Hello."), ending="disconnect")),
    ],
    ids=["stream as JSON", "JSON as stream", "ping", "hang-up", "bare ping", "Claude's hang-up"],
)
async def test_a_whole_reply_counts_once_however_it_is_wrapped(served, model, response):
    asked = await served(model, response)
    assert (asked.outcome, asked.answer, asked.usage.calls) == ("success", "Hello.", 1)


async def test_each_call_gets_its_own_arguments_once(served):
    filled = CALL | {"input": {"query": PUBLIC}}
    calls = [*call_block(), *call_block(filled), *call_block(filled, streamed="")]
    await served(CLAUDE, claude(calls, "tool_use"), claude(text_block("Three [E1].")))
    assert [call["input"] for call in served.sent[1]["messages"][1]["content"]] == [
        {"query": PUBLIC}
    ] * 3


async def test_a_call_may_come_in_pieces_that_each_repeat_the_role(served):
    pieces = [{"name": "graph__query", "arguments": ARGUMENTS[:9]}, {"arguments": ARGUMENTS[9:]}]
    chunks = [chunk(role="assistant", tool_calls=[{"function": piece}]) for piece in pieces]
    answer = stream(chunk("stop", content="Three [E1]."))
    asked = await served(CHAT, stream(*chunks, chunk("tool_calls")), answer)
    assert [evidence.rows for evidence in asked.evidence] == [PUBLIC_ROWS]


@pytest.mark.parametrize(
    ("model", "responses"),
    [
        (CLAUDE, [claude(text_block("Hello"), "pause_turn"), claude(text_block(" there."))]),
        (
            CHAT,
            [
                stream(chunk("MAX_TOKENS", content="Hello")),
                stream(chunk("stop", content=" there.")),
            ],
        ),
    ],
)
async def test_an_unfinished_reply_is_continued(served, model, responses):
    assert (await served(model, *responses)).answer == "Hello there."


async def test_a_reply_that_broke_its_schema_runs_no_call(served):
    broken = claude(call_block(), "schema_enforcement_failed")
    asked = await served(CLAUDE, broken, claude(text_block("Hello.")))
    assert (asked.answer, asked.evidence) == ("Hello.", [])


async def test_output_that_was_never_reported_is_charged_by_its_size(served):
    thinking = block({"type": "thinking"}, type="thinking_delta", thinking="Hm. " * 3000)
    usage = (await served(CLAUDE, claude(thinking, None), claude(text_block("Hello.")))).usage
    assert (usage.input_tokens, usage.estimated) == (18_000, True)
    assert usage.output_tokens >= 3000


def response(*items, status="completed", **fields):
    ending = {"status": status, "output": items, **fields}
    done = [{"type": "response.output_item.done", "item": item} for item in items]
    return stream(*done, {"type": f"response.{status}", "response": ending})


def message(text, phase):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "id": f"msg_{phase}", "phase": phase, "content": content}


async def test_reasoning_goes_back_beside_a_call_that_has_no_item_id(served):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    call = {"type": "function_call", "call_id": "c1", "name": CALL["name"], "arguments": ARGUMENTS}
    answer = response(message("I counted.", "commentary"), message("Three [E1].", "final_answer"))
    asked = await served(RESPONSES, response(thought, call), answer)
    assert served.sent[1]["input"][1] == thought
    assert asked.answer == "I counted.\n\nThree [E1]."


def rejection(status, **error):
    return Response(status, json.dumps({"error": error}).encode())


@pytest.mark.parametrize(
    ("failure", "step"),
    [
        (rejection(400, code="cyber_policy", message="Flagged"), "Reword the question"),
        (response(status="failed", error={"code": "bio_policy"}), "Reword the question"),
        (response(status="failed", error={"code": "invalid_image"}), "Check CHAT_LLM_MODEL"),
        (rejection(400, message="You have reached your specified API usage limits."), "billing"),
        (rejection(429, message="This would exceed your monthly spend limit."), "billing"),
        (rejection(400, message="max_tokens: 32768 > 8192"), "Set CHAT_LLM_MAX_TOKENS"),
        (Response(308, b"", headers={"Location": "/v2"}), "redirects to /v2"),
    ],
)
@pytest.mark.slow
async def test_a_lasting_failure_is_not_retried_and_names_its_own_next_step(served, failure, step):
    assert step in (await served(RESPONSES, failure)).errors[0].message
    assert len(served.sent) == 1
