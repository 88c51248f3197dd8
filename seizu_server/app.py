"""Put the HTTP API together."""

from fastapi import APIRouter, Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from seizu_core import __version__
from seizu_core.client.operations.approvals import InputOperations
from seizu_core.client.operations.findings import FindingOperations
from seizu_core.client.operations.queries import QueryOperations
from seizu_core.util.errors import SeizuError
from seizu_server.mcp.route import routes_of
from seizu_server.middleware import RequestMiddleware
from seizu_server.problems import ProblemReply, on_error
from seizu_server.routes import (
    audit,
    completions,
    confirmations,
    files,
    history,
    profiles,
    reports,
    schedules,
    sessions,
    status,
    tools,
    turns,
    users,
    vaults,
    workflows,
)
from seizu_server.routes.common import needs
from seizu_server.routes.operations import router_of
from seizu_server.state import ServerState

elicitations = router_of("elicitations", InputOperations.declared())
findings = router_of("findings", FindingOperations.declared())
queries = router_of("queries", QueryOperations.declared())
_CHAT = (
    sessions.router,
    turns.router,
    completions.router,
    history.router,
    confirmations.router,
    elicitations,
    files.router,
    profiles.offered,
    schedules.chats,
)
_OTHERS = (
    profiles.router,
    queries,
    findings,
    schedules.queries,
    workflows.router,
    reports.router,
    users.router,
    vaults.router,
    audit.router,
    status.identity,
    status.guarded,
)


def create_app(server: ServerState) -> ASGIApp:
    problem = {"model": ProblemReply, "description": "What went wrong, and what to do."}
    # With no `openapi_url` there is no /docs either, whose pages load scripts from another site.
    app = FastAPI(
        title="Seizu",
        version=__version__,
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": problem, "5XX": problem},
    )
    app.state.server = server
    for kind in (SeizuError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, on_error)
    guarded = APIRouter(dependencies=[Depends(HTTPBearer(auto_error=False))])  # For OpenAPI only.
    for router in _CHAT if server.settings.chat_enabled else ():
        guarded.include_router(router, dependencies=[needs("chat:use")])
    for router in _OTHERS:
        guarded.include_router(router)
    guarded.include_router(tools.router, dependencies=[schedules.STARTS_RUNS])
    app.include_router(status.router)
    app.include_router(guarded)
    app.router.routes += routes_of(server)
    app.add_middleware(RequestMiddleware, server=server)
    return app
