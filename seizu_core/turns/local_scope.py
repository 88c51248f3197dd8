"""A local scope is for whoever runs Seizu on this machine, and owns its graphs and keys."""

from msgspec.structs import replace

from seizu_core.access.organisations import Organisations
from seizu_core.access.permissions import LOCAL_USER, Actor
from seizu_core.access.users import actor_of_user
from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.graph.rows import MAX_RESULT_BYTES
from seizu_core.graph.targets import resolve_target
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.names import DEMO


class LocalScope(UserScope):
    most_result_bytes = MAX_RESULT_BYTES

    def actor(self) -> Actor:
        user, role = self.settings.seizu_user or LOCAL_USER, self.settings.seizu_role
        actor = actor_of_user(lambda: self.database, user, role)
        if not self.settings.seizu_org:
            return actor
        org = Organisations(self.database).own(actor.id, self.settings.seizu_org)
        return replace(actor, org=org.id)

    def graphs(self) -> list[str]:
        """List the usual graph and the imported ones. The demo counts only as the usual one."""
        imported = [name for name in GraphLibrary(self.settings).names() if name != DEMO]
        return list(dict.fromkeys(filter(None, (self.usual_graph(), *imported))))

    def target(self, named: str | None) -> str:
        return resolve_target(self.settings, named)

    def allowed_target(self, target: str) -> str:
        return target

    def allow_model(self, name: str) -> None:
        """Allow any model."""
