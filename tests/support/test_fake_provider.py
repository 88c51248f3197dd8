"""Other tests trust the fake provider to refuse what a real one would. These show that it does."""

import json
import socket

import httpx
import pytest

from tests.support.fake_provider import Call, Failure, FakeProvider, Reply

PATHS = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}
HI = {"role": "user", "content": "hi"}
MARK = {"type": "text", "text": "x", "cache_control": {"type": "ephemeral"}}
both_formats = pytest.mark.parametrize("format", PATHS)


@pytest.fixture
def provider():
    with FakeProvider() as provider:
        provider.always(Reply("ok"))
        yield provider


def tool(format, name="f"):
    if format == "openai":
        return {"type": "function", "function": {"name": name}}
    return {"name": name, "input_schema": {"type": "object"}}


def call(format, id="a", arguments="{}"):
    if format == "openai":
        item = {"id": id, "type": "function", "function": {"name": "f", "arguments": arguments}}
        return {"role": "assistant", "tool_calls": [item]}
    block = {"type": "tool_use", "id": id, "name": "f", "input": json.loads(arguments)}
    return {"role": "assistant", "content": [block]}


def result(format, id="a"):
    if format == "openai":
        return {"role": "tool", "tool_call_id": id, "content": "rows"}
    block = {"type": "tool_result", "tool_use_id": id, "content": "rows"}
    return {"role": "user", "content": [block]}


def user(*content):
    return {"role": "user", "content": list(content)}


def request(provider, format, *messages, **options):
    body = {"model": "m", "max_tokens": 9, "messages": [HI, *messages], "tools": [tool(format)]}
    body = {name: value for name, value in (body | options).items() if value is not None}
    return {"method": "POST", "url": provider.url + PATHS[format], "json": body}


def post(provider, format, *messages, **options):
    return httpx.request(**request(provider, format, *messages, **options))


def rules(f):
    """Each rule: its messages, its options, and its words in OpenAI's and Anthropic's errors."""
    pair = [call(f), result(f)]
    thinking = {"type": "enabled", "budget_tokens": 1024}
    table = {
        "result without call": ([result(f)], {}, "must be a response", "unexpected `tool_use_id`"),
        "call without result": ([call(f), HI], {}, "must be followed", "without `tool_result`"),
        "call at the end": ([call(f)], {}, "must be followed", "without `tool_result`"),
        "late result": ([call(f), HI, result(f)], {}, "must be followed", "immediately after"),
        "duplicate ids": (pair * 2, {}, "Duplicate", "must be unique"),
        "empty text": ([user({"type": "text", "text": ""})], {}, "non-empty", "non-empty"),
        "empty reply": ([{"role": "assistant", "content": ""}, HI], {}, "must be set", "non-empty"),
        "list arguments": ([call(f, arguments="[]"), result(f)], {}, "JSON object", "dictionary"),
        "fifth mark": ([user(*[MARK] * 5)], {}, "maximum of 4", "maximum of 4"),
        "tool name": ([], {"tools": [tool(f, "a.b")]}, "pattern", "pattern"),
        "long tool name": ([], {"tools": [tool(f, "a" * 65)]}, "pattern", None),
        "call id": ([call(f, "a:0"), result(f, "a:0")], {}, None, "pattern"),
        "choice alone": ([], {"tools": None, "tool_choice": {"type": "auto"}}, "only", "only"),
        "calls without tools": (pair, {"tools": None}, None, "must define `tools`"),
        "thinking temperature": ([], {"thinking": thinking, "temperature": 0}, None, "set to 1"),
        "thinking budget": ([], {"thinking": thinking}, None, "must be greater"),
        "no role": ([{"content": "x"}], {}, "missing", "missing"),
    }
    return [
        pytest.param(f, messages, options, words[f == "anthropic"], id=f"{f}: {name}")
        for name, (messages, options, *words) in table.items()
        if words[f == "anthropic"]
    ]


def assert_rejected(provider, response, words):
    assert response.status_code == 400
    assert response.json()["error"]["type"] == "invalid_request_error"
    assert words in response.json()["error"]["message"] == provider.rejections[-1]


@pytest.mark.parametrize(
    ("format", "messages", "options", "words"), rules("openai") + rules("anthropic")
)
def test_a_broken_rule_is_rejected(provider, format, messages, options, words):
    assert_rejected(provider, post(provider, format, *messages, **options), words)


@pytest.mark.parametrize(
    ("format", "setting", "value", "words", "param"),
    [
        ("openai", "window", 12, "maximum context length", "messages"),
        ("anthropic", "window", 12, "prompt is too long", None),
        ("openai", "forbid_temperature", True, "temperature", "temperature"),
        ("anthropic", "forbid_temperature", True, "temperature", None),
        ("openai", "forbid_max_tokens", True, "max_completion_tokens", "max_tokens"),
    ],
)
def test_a_setting_turns_its_rule_on(provider, format, setting, value, words, param):
    assert post(provider, format, temperature=0.2).is_success
    setattr(provider, setting, value)
    response = post(provider, format, temperature=0.2)
    assert_rejected(provider, response, words)
    assert response.json()["error"].get("param") == param


@both_formats
def test_a_sound_history_is_accepted_and_reads_alike(provider, format):
    assert post(provider, format, call(format), result(format), user(*[MARK] * 4)).is_success
    seen = provider.requests[0]
    assert (seen.format, seen.tool_names, seen.tool_results) == (format, ["f"], ["rows"])
    assert seen.user_texts == ["hi", "x", "x", "x", "x"]


def test_reasoning_content_must_come_back(provider):
    provider.script(Reply(thinking="hm", calls=[Call("f", {}, id="a")]))
    message = post(provider, "openai").json()["choices"][0]["message"]
    assert post(provider, "openai", message, result("openai")).is_success
    dropped = post(provider, "openai", call("openai"), result("openai"))
    assert_rejected(provider, dropped, "reasoning_content")


def test_signed_thinking_must_come_back_unchanged(provider):
    provider.script(Reply(thinking="hm", calls=[Call("f", {}, id="a")]))
    thinking, use = post(provider, "anthropic").json()["content"]

    def send(*content):
        message = {"role": "assistant", "content": content}
        return post(provider, "anthropic", message, result("anthropic"))

    assert send(thinking, use).is_success
    assert_rejected(provider, send(use), "Expected `thinking`")
    assert_rejected(provider, send(thinking | {"signature": ""}, use), "Field required")
    assert_rejected(provider, send(thinking | {"signature": "x"}, use), "Invalid `signature`")


@both_formats
def test_a_wrong_key_is_echoed(provider, format):
    provider.api_key = "right"
    response = httpx.request(**request(provider, format), headers={"x-api-key": "wrong"})
    assert response.status_code == 401
    assert "wrong" in response.json()["error"]["message"]


def test_steps_run_in_order_and_then_out():
    with FakeProvider() as provider:
        provider.script(Failure(retry_after="2"), lambda seen: Reply(seen.user_texts[0] * 2))
        assert post(provider, "openai").headers["Retry-After"] == "2"
        assert "hihi" in post(provider, "openai").text
        assert "run out" in post(provider, "openai").text


def test_openai_caches_any_repeated_prefix(provider):
    def cached(text):
        usage = post(provider, "openai", {"role": "user", "content": text}).json()["usage"]
        return usage["prompt_tokens_details"]["cached_tokens"]

    long = "word " * 1000
    assert [cached(long), cached(long + "more"), cached("new " + long)] == [0, 1152, 0]


def test_anthropic_caches_only_up_to_a_mark(provider):
    def cached(*content):
        usage = post(provider, "anthropic", user(*content)).json()["usage"]
        return usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]

    long = {"type": "text", "text": "word " * 1000}
    assert cached(long) == cached(long) == (0, 0)
    _, written = cached(MARK | long)
    assert written > 1250
    assert cached(long, MARK) == (written, 2)


@both_formats
def test_a_stream_is_cut_inside_characters(provider, format):
    provider.script(Reply(["星"]))
    with httpx.stream(**request(provider, format, stream=True)) as response:
        chunks = list(response.iter_raw())
    assert "星".encode() in b"".join(chunks)
    assert not any("星".encode() in chunk for chunk in chunks)


@both_formats
def test_a_stall_notices_the_client_leaving(provider, format):
    provider.script(Reply("so far", stall=True))
    with httpx.stream(**request(provider, format, stream=True)):
        assert provider.stalled.wait(60)
        assert not provider.hung_up.is_set()
    assert provider.hung_up.wait(60)


def test_a_client_that_leaves_before_the_stall_is_noticed_too(provider):
    provider.script(Reply(["word "] * 1000, gap=0.01, stall=True))
    with httpx.stream(**request(provider, "anthropic", stream=True)):
        pass
    assert provider.hung_up.wait(60)


def test_half_a_request_is_neither_answered_nor_held_against_the_client(provider):
    with socket.create_connection(("127.0.0.1", httpx.URL(provider.url).port)) as client:
        client.sendall(b"POST /v1/messages HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
        client.shutdown(socket.SHUT_WR)
        assert client.recv(1) == b""
    assert (provider.requests, provider.rejections) == ([], [])


@both_formats
def test_a_disconnect_breaks_the_stream(provider, format):
    provider.script(Reply("so far", disconnect=True))
    with pytest.raises(httpx.RemoteProtocolError):
        post(provider, format, stream=True)
