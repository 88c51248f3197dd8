"""A scripted model for a whole planned turn. It tells each stage by its system prompt."""

import json
import re
from dataclasses import replace

import pytest

from tests.support.acting import new_space
from tests.support.asking import PUBLIC, must_answer, querying
from tests.support.fake_provider import Call, Reply

COMPLEX = "Investigate our buckets, and then our roles."
_STAGES = {
    "You route": "router",
    "You split": "planner",
    "You are doing one step": "worker",
    "You check one step": "verifier",
    "You write the answer": "synthesizer",
}


def stage_of(request):
    return next((stage for mark, stage in _STAGES.items() if mark in request.system), "assistant")


def goal_of(request):
    return re.search(r"Your step: (.*)", request.user_texts[0])[1]


def item_of(request):
    found = re.search(r"(?m)^Item: (.*)", request.user_texts[0])
    return found and found[1]


def evidence_in(request):
    return re.findall(r'"evidence":"(E\d+)"', " ".join(request.tool_results))


def step(id_, *depends_on, **fields):
    return {"id": id_, "goal": f"Do {id_}", "depends_on": depends_on, **fields}


def lone_step(**fields):
    """One step that runs as a plan. It must be faulty for that, or it would run as a plain turn."""
    return step("a", "a", **fields)


def saved(name, **params):
    """A worker that runs one saved query and cites it."""

    def work(request):
        if found := evidence_in(request):
            return Reply(f"Found it [{found[-1]}].")
        return Reply(calls=[Call("queries__run", {"name": name, "params": params})])

    return work


def as_json(request, value):
    """In the way that the request asks for."""
    if request.tool_names:
        return Reply(calls=[Call(request.tool_names[0], value)])
    return Reply(json.dumps(value))


def finding(query=PUBLIC, **reply):
    """A worker that runs one query and cites it."""

    def work(request):
        if found := evidence_in(request):
            return Reply(f"Found it [{found[-1]}].", **reply)
        return Reply("Nothing.") if must_answer(request) else querying(query, **reply)

    return work


def statuses(asked):
    return {each.id: each.status for each in asked.plan}


def rejecting(*reasons):
    left = list(reasons)
    return lambda request: as_json(request, {"passed": not left, "reason": left and left.pop(0)})


def making(request):
    """With the same id in every step, as a local server gives them."""
    call = new_space(goal_of(request))
    return (
        Reply("Made.")
        if request.tool_results
        else Reply(calls=[Call(call.name, call.arguments, "call_0")])
    )


class Planning:
    """Set `plans`, `workers[goal]` or any stage to change what it says."""

    def __init__(self, provider, *steps, delay=0.0):
        self.provider = provider
        self.plans = [list(steps)]
        """One for each time that it is asked. The last is repeated."""
        self.workers = {}
        self.delay = delay
        provider.always(self.reply)

    def router(self, request):
        return as_json(request, {"route": "plan"})

    def planner(self, request):
        return as_json(request, {"steps": self.plans.pop(0) if self.plans[1:] else self.plans[0]})

    def worker(self, request):
        return self.workers.get(goal_of(request), finding())(request)

    def verifier(self, request):
        return as_json(request, {"passed": True, "reason": "It is shown."})

    def synthesizer(self, request):
        cited = dict.fromkeys(re.findall(r"\[E\d+(?::\d+)?\]", request.user_texts[0]))
        return Reply(f"In sum {' '.join(cited)}.")

    def assistant(self, request):
        return Reply("Directly.")

    def requests(self, stage, goal=None):
        sent = (request for request in self.provider.requests if stage_of(request) == stage)
        return [request for request in sent if goal is None or goal_of(request) == goal]

    @property
    def stages(self):
        return [stage_of(request) for request in self.provider.requests]

    def reply(self, request):
        reply = getattr(self, stage_of(request))(request)
        is_reply = isinstance(reply, Reply)
        return replace(reply, delay=reply.delay + self.delay) if is_reply else reply


@pytest.fixture
def planning(provider):
    return lambda *steps: Planning(provider, *steps)
