"""Turns that reach beyond the graph: to a server that asks for input, and into the sandbox."""

import re

import pytest

from tests.support.asking import querying
from tests.support.fake_provider import Call, Reply
from tests.support.mcp_servers import Tickets

NODES = "MATCH (n) RETURN n.id AS id LIMIT 250"
PAGE = "<script>alert(1)</script>\x1b[2J\n"
CODE = """import json
rows = json.loads(open({!r}).read())
print('counted', len(rows))"""


def ticket(name, **arguments):
    return Call(f"ext__tickets__{name}", arguments)


def echoing(request):
    return Reply(f"It said {request.tool_results[-1]}")


def delegation():
    """A model's replies: E1 is 250 rows in a file, E2 their count, and out/a page.html is PAGE."""

    def counting(request):
        path = re.search(r"results/\w+\.json", request.tool_results[-1])[0]
        write = Call("sandbox__write_file", {"path": "out/a page.html", "content": PAGE})
        return Reply(calls=[Call("sandbox__run_python", {"code": CODE.format(path)}), write])

    task = Call("sandbox__delegate", {"task": "Count the nodes."})
    return (
        Reply(calls=[task]),
        querying(NODES),
        counting,
        Reply("250 [E2:1]."),
        Reply("All [E2:1]."),
    )


@pytest.fixture(name="tickets")
def known_tickets(tmp_path, monkeypatch):
    """Every client and command of the test knows this server."""
    with Tickets(tmp_path) as server:
        for name, value in server.settings().items():
            monkeypatch.setenv(name.upper(), value)
        yield server
