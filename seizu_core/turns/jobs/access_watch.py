"""Notices when work that is under way loses the access that began it."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from seizu_core.store.database import Database
from seizu_core.store.record_cache import RecordView, viewing_records
from seizu_core.store.records import state_of
from seizu_core.turns.server_scope import ServerScope
from seizu_core.util.errors import PermissionDeniedError, StoreError

# Limit (server): A turn, stream or request is ended about {} s after its access is taken away.
_LOOK_SECONDS = 1
_RECORD_KINDS = ("user", "token", "role")


class Watched(Struct, eq=False):
    scope: ServerScope
    needs: Collection[str]
    """The work needs these permissions. It may come to need fewer."""
    on_lost: Callable[[], object]
    checked_at: object = None
    """The records were in this state when it last had its access."""


class AccessWatch:
    """This reads the users, tokens and roles again only when one of them has changed."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._watched: set[Watched] = set()

    @contextmanager
    def watching(self, scope: ServerScope, on_lost: Callable[[], object]) -> Iterator[Watched]:
        """Call `on_lost` if, during the block, the user loses a permission that they have now."""
        self._watched.add(watched := Watched(scope, scope.actor().permissions, on_lost))
        try:
            yield watched
        finally:
            self._watched.discard(watched)

    async def watch_forever(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if self._watched:
                with suppress(StoreError), viewing_records(RecordView()):
                    self._look()

    def _look(self) -> None:
        state = state_of(self._db, _RECORD_KINDS)
        for watched in [each for each in self._watched if each.checked_at != state]:
            if _has_access(watched):
                watched.checked_at = state
            elif watched in self._watched:
                self._watched.remove(watched)
                watched.on_lost()


def _has_access(watched: Watched) -> bool:
    with suppress(PermissionDeniedError):
        return watched.scope.actor().can(*watched.needs)
    return False
