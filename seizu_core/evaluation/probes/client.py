"""A probe's client may change nothing, and its settings vary between turns."""

from collections.abc import Callable

from msgspec.structs import replace

from seizu_core.access.permissions import Actor
from seizu_core.client.local import LocalClient
from seizu_core.settings import Settings
from seizu_core.store.calls import Calls
from seizu_core.turns.local_scope import LocalScope
from seizu_core.turns.workspace import Workspace
from seizu_core.types.results import Usage

_CHANGING = (":write", ":delete", ":manage", ":set_dashboard", ":schedule", ":bypass_permissions")


class _ReadOnlyScope(LocalScope):
    def actor(self) -> Actor:
        """Drop every permission to change something, since some changes need no approval."""
        actor = super().actor()
        reading = frozenset(name for name in actor.permissions if not name.endswith(_CHANGING))
        return replace(actor, permissions=reading)


class ProbeClient(LocalClient):
    def __init__(self, settings: Settings, notify: Callable[[str], None] = lambda _: None) -> None:
        super().__init__(_ReadOnlyScope(Workspace(settings), notify))
        self.scope.workspace.start_tracing()

    def use(self, settings: Settings) -> None:
        """Use these settings from the next turn on. An open graph keeps those that opened it."""
        self.scope.workspace.settings = settings

    def paid_since(self, moment: str, phase: str) -> list[Usage]:
        """Return what an interrupted trial spent, since it returned nothing itself."""
        calls = Calls(self.scope.database, self.scope.actor().id).since(moment)
        return [call.usage for call in calls if call.phase == phase and call.title is None]
