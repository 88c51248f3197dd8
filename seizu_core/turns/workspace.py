"""What one process has open. Each part opens, and is imported, when it is first needed."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from seizu_core.access.permissions import LOCAL_USER, Actor
from seizu_core.graph.targets import open_graph
from seizu_core.settings import Settings

if TYPE_CHECKING:
    from seizu_core.extensions.library import Library
    from seizu_core.graph.reader import GraphReader
    from seizu_core.models.profiles import Profiles
    from seizu_core.store.database import Database
    from seizu_core.store.records import Write
    from seizu_core.store.sessions import Sessions
    from seizu_core.store.turns import Turns


class Workspace:
    def __init__(
        self, settings: Settings, *, checks: bool = True, user_id: str = LOCAL_USER
    ) -> None:
        self.settings = settings
        self.user_id = user_id
        self._checks = checks
        self._readers: dict[str, GraphReader] = {}
        self._opening = asyncio.Lock()

    @cached_property
    def database(self) -> Database:
        from seizu_core.store.database import Database

        return Database(self.settings.folders.database)

    @cached_property
    def sessions(self) -> Sessions:
        from seizu_core.store.sessions import Sessions

        return Sessions(self.database, self.user_id)

    @cached_property
    def turns(self) -> Turns:
        from seizu_core.store.turns import Turns

        return Turns(self.database)

    @cached_property
    def profiles(self) -> Profiles:
        from seizu_core.models.profiles import Profiles

        return Profiles(self.database, self._commit_profile)

    @cached_property
    def library(self) -> Library:
        from seizu_core.extensions.library import Library

        return Library(self.database, self.settings.folders.cache)

    def actor(self) -> Actor:
        """Read afresh each time, so that a permission that was taken away is gone at once."""
        from seizu_core.access.users import acting

        return acting(lambda: self.database, self.user_id, self.settings.seizu_role)

    async def reader(self, target: str, notify: Callable[[str], None]) -> GraphReader:
        async with self._opening:
            if target not in self._readers:
                graph = await open_graph(self.settings, target, notify)
                from seizu_core.graph.reader import GraphReader

                self._readers[target] = GraphReader(graph, self.settings, checks=self._checks)
        return self._readers[target]

    async def close(self) -> None:
        while self._readers:
            await self._readers.popitem()[1].graph.close()
        if "database" in vars(self):
            self.database.close()

    def _commit_profile(self, verb: str, summary: str, writes: list[Write]) -> None:
        from seizu_core.access.audit import AuditLog
        from seizu_core.store.diffs import diff_of
        from seizu_core.store.records import apply

        actor, needed = self.actor(), "delete" if verb == "delete" else "write"
        actor.require(f"model_profiles:{needed}", to="change a profile")
        if writes := [write for write in writes if write.changes_something]:
            apply(self.database, writes, actor.name)
            AuditLog(self.database).add(
                "change", actor, f"profiles__{verb}", summary, diff=diff_of(writes)
            )
