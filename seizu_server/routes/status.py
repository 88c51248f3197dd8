"""These routes tell the server's health, metrics and features, and who is asking."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from seizu_core import __version__
from seizu_core.client.operations.user import IdentityOperations
from seizu_core.types.frozen import Frozen
from seizu_core.types.turn_requests import MAX_CONTEXT_CHARS, MAX_QUESTION_CHARS
from seizu_core.util.errors import SeizuError
from seizu_server.routes.common import TheServer
from seizu_server.routes.operations import router_of

router = APIRouter(tags=["status"])
guarded = APIRouter(tags=["status"])
identity = router_of("status", IdentityOperations.declared())


class OidcConfig(Frozen):
    issuer: str
    audience: str
    client_id: str
    scopes: str


class Config(Frozen):
    version: str
    features: dict[str, bool]
    oidc: OidcConfig | None
    keepalive_seconds: float
    limits: dict[str, int]


@router.get("/healthz")
async def health() -> dict[str, str]:
    """Answer as long as the process runs."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"model": dict[str, str]}})
async def readiness(server: TheServer, response: Response) -> dict[str, str]:
    """Say whether a turn can be admitted. Anyone may ask, so a failure's cause is not told."""
    found = dict.fromkeys(("status", *server.checks), "ok")
    for name, check in server.checks.items():
        try:
            await check()
        except SeizuError:
            found[name] = found["status"] = "unavailable"
            response.status_code = 503
    return found


@router.get("/openapi.json", include_in_schema=False)
def openapi(request: Request) -> Response:
    """This is no coroutine, so FastAPI does the slow work of building it in a thread."""
    return JSONResponse(request.app.openapi())


@router.get("/api/v1/config")
async def config(server: TheServer) -> Config:
    settings = server.settings
    login = OidcConfig(
        **{name: getattr(settings, f"oidc_{name}") for name in OidcConfig.model_fields}
    )
    return Config(
        version=__version__,
        features={
            "chat": settings.chat_enabled,
            "mcp": settings.mcp_enabled,
            "temporal": bool(settings.temporal_address),
        },
        oidc=login if login.issuer else None,
        keepalive_seconds=settings.seizu_stream_keepalive_seconds,
        limits={
            "body_bytes": settings.seizu_max_body_bytes,
            "requests_per_minute": settings.seizu_requests_per_minute,
            "turns_per_user": settings.seizu_max_turns_per_user,
            "question_chars": MAX_QUESTION_CHARS,
            "context_chars": MAX_CONTEXT_CHARS,
        },
    )


@guarded.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(server: TheServer) -> Response:
    return Response(generate_latest(server.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
