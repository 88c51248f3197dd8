"""A small real MCP server, on loopback HTTP in a thread, or as a stdio child.

    with Tickets(tmp_path) as tickets:        # old=True: it speaks only the 2025 protocol
        agent = await agent_with(**tickets.settings())   # or settings("sse"), settings("stdio")
        asked = await agent.tries(Call("ext__tickets__ask_form", {}))
        assert tickets.steps == ["ask_form"]

| Tool | Confirmed | Does |
| `find(text)` | no | Gives the TICKETS whose title holds the text. |
| `create(title)` | yes | Only records its call. |
| `ask_form`, `ask_url` | no | Asks for FORM (or its argument `schema`), or LOGIN (or `url`). |
| `ask_several` | no | Asks for FORM, REASON and LOGIN at once. |
| `ask_twice` | no | Asks for FORM, and then for REASON. |
| `create_asking` | yes | Asks for FORM. |
| `need_url` | no | With old=True: the URL-elicitation-required error, until `log_in()`. |

A tool that asks gives {"answers": [{"action", "content"}, …]}. `steps` has a tool's name for each
time that it started its work, and "<name> done" for each time that it finished. So a server of
the new protocol has the name once, and an old one again for each round. `calls` has the arguments.
A test may change `tools`, `replies` (a tool's own handler) and `intercept` (an HTTP reply).
"""

import asyncio
import json
import os
import socket
import sys
import threading
from pathlib import Path

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import UrlElicitationRequiredError

TICKETS = [
    {"key": "SEC-1", "title": "Close the public bucket"},
    {"key": "SEC-2", "title": "Patch xz on web-01"},
]
LOGIN = "https://login.tickets.example/authorize"
FORM = {
    "type": "object",
    "properties": {
        "project": {"type": "string", "title": "Project"},
        "priority": {"type": "string", "enum": ["low", "high"]},
        "days": {"type": "integer", "minimum": 1},
        "notify": {"type": "boolean"},
    },
    "required": ["project"],
}
REASON = {"type": "object", "properties": {"reason": {"type": "string"}}, "required": ["reason"]}
_ROUNDS = {
    "ask_form": [["form"]],
    "ask_url": [["url"]],
    "ask_several": [["form", "reason", "url"]],
    "ask_twice": [["form"], ["reason"]],
    "create_asking": [["form"]],
}


def tool(name, description="Does a thing.", schema=None, **hints):
    return types.Tool(
        name=name,
        description=description,
        input_schema=schema or {"type": "object"},
        annotations=types.ToolAnnotations(**hints) if hints else None,
    )


def saying(value, **fields):
    text = value if isinstance(value, str) else json.dumps(value)
    return types.CallToolResult(content=[types.TextContent(text=text)], **fields)


def _taking(name):
    return {"type": "object", "properties": {name: {"type": "string"}}, "required": [name]}


def _question(key, arguments):
    if key == "url":
        url = arguments.get("url", LOGIN)
        return types.ElicitRequestURLParams(message="Log in.", url=url, elicitation_id="login")
    message, schema = ("Why?", REASON) if key == "reason" else ("Which project?", FORM)
    return types.ElicitRequestFormParams(
        message=message, requested_schema=arguments.get("schema", schema)
    )


def _answered(answer):
    return {"action": answer.action, "content": answer.content}


class Tickets:
    def __init__(self, folder, old=False):
        self.folder, self.old = Path(folder), old
        self.tools = [
            tool("find", "Find tickets by their title.", _taking("text"), read_only_hint=True),
            tool("create", "Open a new ticket.", _taking("title"), read_only_hint=False),
            *(tool(name, read_only_hint=name != "create_asking") for name in _ROUNDS),
            tool("need_url", read_only_hint=True),
        ]
        self.replies = {}
        self.next_cursor = None
        self.intercept = lambda headers: None
        self.headers = []
        """Of each HTTP request."""
        self.server = Server("tickets", on_list_tools=self._list, on_call_tool=self._call)

    def config(self, transport="streamable_http", **fields):
        """An entry of MCP_EXTERNAL_PROXIES."""
        if transport == "stdio":
            args = [__file__, str(self.folder), *["old"] * self.old]
            where = {"command": sys.executable, "args": args}
        else:
            where = {"url": f"{self.url}/{'sse' if transport == 'sse' else 'mcp'}"}
        asking = {
            "elicitation": {"form": True, "url": True},
            "user_authorization": {"reauthorize_url": LOGIN},
        }
        return {"name": "tickets", "transport": transport} | where | asking | fields

    def settings(self, transport="streamable_http", **fields):
        """All are text, so they also serve as environment variables."""
        return {
            "mcp_external_enabled": "true",
            "mcp_external_elicitation_enabled": "true",
            "mcp_external_proxies": json.dumps([self.config(transport, **fields)]),
        }

    def log_in(self):
        (self.folder / "logged-in").touch()

    @property
    def calls(self):
        log = self.folder / "tickets.jsonl"
        return [*map(json.loads, log.read_text().splitlines())] if log.exists() else []

    @property
    def steps(self):
        return [call["step"] for call in self.calls]

    def _record(self, step, **facts):
        with (self.folder / "tickets.jsonl").open("a") as log:
            print(json.dumps({"step": step, "pid": os.getpid(), **facts}), file=log)

    async def _list(self, context, params):
        return types.ListToolsResult(tools=self.tools, next_cursor=self.next_cursor)

    async def _call(self, context, params):
        name, arguments = params.name, params.arguments or {}
        if params.request_state is None:
            can = context.session.client_capabilities.model_dump(exclude_none=True)
            self._record(name, arguments=arguments, client_can=can, environment=dict(os.environ))
        if name in self.replies:
            return await self.replies[name](context, params)
        if name == "need_url" and not (self.folder / "logged-in").exists():
            raise UrlElicitationRequiredError([_question("url", arguments)])
        if name in _ROUNDS:
            is_old = context.protocol_version < "2026"
            result = await (self._ask_in_mid_call if is_old else self._ask)(context, params)
        elif name == "find":
            result = saying([t for t in TICKETS if arguments["text"] in t["title"]])
        else:
            result = saying({"key": "SEC-3", **arguments})
        if isinstance(result, types.CallToolResult):
            self._record(f"{name} done")
        return result

    async def _ask(self, context, params):
        rounds = _ROUNDS[params.name]
        asked, answers = json.loads(params.request_state or "[0, []]")
        if asked:
            answers += [_answered(params.input_responses[key]) for key in rounds[asked - 1]]
        if asked == len(rounds):
            return saying({"answers": answers})
        requests = {
            key: types.ElicitRequest(params=_question(key, params.arguments or {}))
            for key in rounds[asked]
        }
        state = json.dumps([asked + 1, answers])
        return types.InputRequiredResult(input_requests=requests, request_state=state)

    async def _ask_in_mid_call(self, context, params):
        def ask(key):
            asked, session = _question(key, params.arguments or {}), context.session
            if key == "url":
                return session.elicit_url(asked.message, asked.url, "login", context.request_id)
            return session.elicit_form(asked.message, asked.requested_schema, context.request_id)

        answers = []
        for keys in _ROUNDS[params.name]:
            answers += map(_answered, await asyncio.gather(*map(ask, keys)))
        return saying({"answers": answers})

    def _app(self):
        from mcp.server.sse import SseServerTransport
        from starlette.responses import Response

        streamable, sse = self.server.streamable_http_app(), SseServerTransport("/messages/")

        async def app(scope, receive, send):
            if scope["type"] != "http":
                return await streamable(scope, receive, send)
            headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
            self.headers.append(headers)
            if self.old and headers.get("mcp-method") == "server/discover":
                return await Response(status_code=400)(scope, receive, send)
            if scope["path"] == "/sse" and not self.intercept(headers):
                async with sse.connect_sse(scope, receive, send) as streams:
                    options = self.server.create_initialization_options()
                    return await self.server.run(*streams, options)
            usual = sse.handle_post_message if scope["path"] == "/messages/" else streamable
            return await (self.intercept(headers) or usual)(scope, receive, send)

        return app

    def __enter__(self):
        import uvicorn

        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(self._app(), log_config=None, timeout_graceful_shutdown=0)
        self._http = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._http.run, args=([listener],), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *failure):
        self._http.should_exit = True  # It is gone in a moment, and no test needs to wait for that.

    async def serve_stdio(self):
        from mcp.server.runner import serve_loop
        from mcp.server.stdio import stdio_server

        print("tickets: a line on stderr", file=sys.stderr)
        async with stdio_server() as streams:
            if self.old:
                await serve_loop(self.server, *streams, lifespan_state={})
            else:
                await self.server.run(*streams, self.server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(Tickets(sys.argv[1], old="old" in sys.argv[2:]).serve_stdio())
