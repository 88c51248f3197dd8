"""These routes keep the caller's sessions. They never find another user's."""

from pydantic import Field

from seizu_core.client.operations.sessions import SessionOperations
from seizu_core.store.sessions import new_id
from seizu_core.turns.admission import scoped_actor
from seizu_core.types.sessions import Session
from seizu_core.util.errors import NotFoundError
from seizu_server.routes.common import Body, TheScope, TheServer
from seizu_server.routes.operations import router_of

router = router_of("sessions", SessionOperations.declared())


class NewSession(Body):
    title: str = Field(default="", description="Default: its first question.")
    graph: str | None = None
    vault_ids: list[str] | None = None


@router.post("/chat/sessions", status_code=201)
async def create_session(scope: TheScope, body: NewSession | None = None) -> Session:
    body = body or NewSession()
    vaults = scoped_actor(scope, None, body.vault_ids).vaults
    scope.sessions.create(id_ := new_id(), body.title, scope.target(body.graph), vault_ids=vaults)
    return scope.sessions.get(id_)


@router.delete("/chat/sessions/{thread_id}", status_code=204)
async def delete_session(server: TheServer, scope: TheScope, thread_id: str) -> None:
    """Close the session, stop its turn and remove it. This may be repeated, also after a 503."""
    try:
        await server.control.delete(scope, scope.sessions.get(thread_id))
    except NotFoundError:
        if not scope.sessions.deletion_reason(thread_id):
            raise
