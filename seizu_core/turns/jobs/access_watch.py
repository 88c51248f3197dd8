"""Notices when work that is under way loses the access that began it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from msgspec import Struct

from seizu_core.access.permissions import Actor
from seizu_core.store.database import Database
from seizu_core.store.record_cache import RecordView, viewing_records
from seizu_core.util.errors import PermissionDeniedError, StoreError

# Limit (server): A turn, stream or request is ended about {} s after its access is taken away.
_LOOK_SECONDS = 1
_RECORD_KINDS = ("user", "token", "role", "organisation")


class AccessChangedError(PermissionDeniedError):
    """Work was cancelled, since its user lost the access that began it."""


class Watched(Struct, eq=False):
    actor: Callable[[], Actor]
    """This looks the user up afresh, or raises PermissionDeniedError."""
    needs: Collection[str]
    """The work needs these permissions. It may come to need fewer."""
    on_lost: Callable[[], object]
    checked_at: object = None
    """The records were in this state when it last had its access."""


class AccessWatch:
    """This reads the records that grant access again only when one of them has changed."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._watched: set[Watched] = set()

    @contextmanager
    def watching(
        self, actor: Callable[[], Actor], on_lost: Callable[[], object]
    ) -> Iterator[Watched]:
        """Call `on_lost` if, during the block, the user loses a permission that they have now."""
        self._watched.add(watched := Watched(actor, actor().permissions, on_lost))
        try:
            yield watched
        finally:
            self._watched.discard(watched)

    @asynccontextmanager
    async def cancelling(self, actor: Callable[[], Actor]) -> AsyncIterator[Watched]:
        """Cancel the block, and raise AccessChangedError, if the user loses a permission."""
        try:
            async with asyncio.timeout(None) as cutoff:
                with self.watching(actor, on_lost=lambda: cutoff.reschedule(0)) as watched:
                    yield watched
        except Exception:
            if not cutoff.expired():
                raise
            raise AccessChangedError(
                "The access that began this was changed, so it was stopped."
            ) from None

    async def watch_forever(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if self._watched:
                with suppress(StoreError), viewing_records(view := RecordView()):
                    self._look(view)

    def _look(self, view: RecordView) -> None:
        state = self._db.record_cache.counts_of(_RECORD_KINDS, view)
        for watched in [each for each in self._watched if each.checked_at != state]:
            if _has_access(watched):
                watched.checked_at = state
            elif watched in self._watched:
                self._watched.remove(watched)
                watched.on_lost()


def _has_access(watched: Watched) -> bool:
    with suppress(PermissionDeniedError):
        return watched.actor().can(*watched.needs)
    return False
