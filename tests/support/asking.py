"""Fixtures for turns against the fake provider."""

import json
from dataclasses import dataclass
from itertools import pairwise

import pytest

from tests.support.fake_provider import Call, Reply

PUBLIC = "MATCH (b:S3Bucket) WHERE b.anonymous_access = true RETURN b.name AS name ORDER BY name"
PUBLIC_ROWS = [["larkspur-db-backups"], ["larkspur-staging-uploads"], ["larkspur-web-assets"]]
SHOWN_ROWS = [[number, *row] for number, row in enumerate(PUBLIC_ROWS, start=1)]
"""The model gets each row with its number."""
KEY = "sk-test-0123456789"


def querying(*queries, **reply):
    return Reply(calls=[Call("graph__query", {"query": query}) for query in queries], **reply)


def querying_anew(request, **reply):
    """Ask for the public buckets in words that the turn has not used yet."""
    return querying(f"{PUBLIC} // {len(request.tool_results)}", **reply)


def must_answer(request):
    return request.body.get("tool_choice") in ("none", {"type": "none"})


def looping(request):
    """A model that calls a tool for as long as it may."""
    return Reply("Three so far [E1].") if must_answer(request) else querying_anew(request)


def rewrites(requests):
    """How often a request did not start with the one before."""
    sent = [request.messages for request in requests]
    return sum(now[: len(before)] != before for before, now in pairwise(sent))


def results_of(request):
    return [json.loads(text) for text in request.tool_results]


MODELS = {
    "openai": "local-model",
    "responses": "openai/gpt-6.2-sol",
    "anthropic": "anthropic/claude-sonnet-4-5",
    "litellm": "hosted_vllm/local-model",
}


def model_settings(provider, wire="openai"):
    url = provider.url if wire == "anthropic" else f"{provider.url}/v1"
    return {"chat_llm_model": MODELS[wire], "chat_llm_base_url": url, "chat_llm_api_key": KEY}


@dataclass
class Asked:
    events: list

    def __getattr__(self, name):
        return getattr(self.events[-1].result, name)

    def of(self, type_):
        return [event for event in self.events if event.type == type_]

    @property
    def streamed(self):
        return "".join(event.text for event in self.of("text"))

    def notices(self, code):
        return [event.message for event in self.of("notice") if event.code == code]

    @property
    def caveat_codes(self):
        return [caveat.code for caveat in self.caveats]


@pytest.fixture
def wire():
    """Chat completions. `both_wires` adds Anthropic's format, and `every_wire` all adapters."""
    return "openai"


both_wires = pytest.mark.parametrize("wire", ["openai", "anthropic"])
every_wire = pytest.mark.parametrize("wire", MODELS)


@pytest.fixture
def ask(provider, wire, open_client):
    async def asked(question="Which buckets are public?", *, after=None, context="", **settings):
        client = await open_client(
            **{"seizu_graph": "demo"} | model_settings(provider, wire) | settings
        )
        turn = client.ask(question, session_id=after and after.session_id, context=context)
        return Asked([event async for event in turn])

    return asked


@pytest.fixture
def converse(provider, wire, open_client):
    """Asks each question in turn, in one new session."""

    async def conversed(questions, **settings):
        client = await open_client(
            **{"seizu_graph": "demo"} | model_settings(provider, wire) | settings
        )
        turns = []
        for question in questions:
            turn = client.ask(question, session_id=turns[0].session_id if turns else None)
            turns.append(Asked([event async for event in turn]))
        return turns

    return conversed


@pytest.fixture
def model_env(provider, wire, monkeypatch):
    """Points the `seizu` command at the fake provider."""
    for name, value in model_settings(provider, wire).items():
        monkeypatch.setenv(name.upper(), value)
    return provider
