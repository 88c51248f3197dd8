"""What one process has open. Each part opens, and is imported, when it is first needed."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from seizu_core.access.permissions import LOCAL_USER, Actor
from seizu_core.errors import PermissionDeniedError
from seizu_core.graph.targets import open_graph
from seizu_core.settings import Settings

if TYPE_CHECKING:
    from seizu_core.access.audit import Kind
    from seizu_core.access.confirmations import Confirmations
    from seizu_core.extensions.library import Library
    from seizu_core.graph.reader import GraphReader
    from seizu_core.graph.rows import RowLimits
    from seizu_core.models.profiles import Commit, Profiles
    from seizu_core.store.database import Database
    from seizu_core.store.records import Write
    from seizu_core.store.sessions import Sessions
    from seizu_core.store.turns import Turns
    from seizu_core.tools.context import ToolContext


class Workspace:
    def __init__(self, settings: Settings, *, checks: bool = True) -> None:
        self.settings = settings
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

        return Sessions(self.database, self.actor().id)

    @cached_property
    def turns(self) -> Turns:
        from seizu_core.store.turns import Turns

        return Turns(self.database)

    @cached_property
    def profiles(self) -> Profiles:
        from seizu_core.models.profiles import Profiles

        return Profiles(self.database, self._changing_profiles)

    @cached_property
    def library(self) -> Library:
        from seizu_core.extensions.library import Library

        return Library(self.database, self.settings.folders.cache)

    def actor(self) -> Actor:
        """Read afresh each time, so that a permission that was taken away is gone at once."""
        from seizu_core.access.users import acting

        user, role = self.settings.seizu_user or LOCAL_USER, self.settings.seizu_role
        return acting(lambda: self.database, user, role)

    def require(self, permission: str, to: str) -> Actor:
        """For what is not a tool call. The gate checks those."""
        actor = self.actor()
        try:
            actor.require(permission, to=to)
        except PermissionDeniedError as refusal:
            self.log("refusal", permission, refusal.message)
            raise
        return actor

    def log(
        self, kind: Kind, action: str, summary: str, session_id: str | None = None, **detail: object
    ) -> None:
        from seizu_core.access.audit import AuditLog

        AuditLog(self.database).add(kind, self.actor(), action, summary, session_id, **detail)

    def confirmations(self) -> Confirmations:
        from seizu_core.access.confirmations import Confirmations

        return Confirmations(self.database, self.settings, self.actor())

    def tool_context(
        self, actor: Actor, reader: GraphReader | None, limits: RowLimits
    ) -> ToolContext:
        from seizu_core.tools.context import ToolContext

        return ToolContext(self.settings, self.database, actor, self.library, reader, limits)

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

    @contextmanager
    def _changing_profiles(self, verb: str) -> Iterator[Commit]:
        from seizu_core.store.diffs import diff_of
        from seizu_core.store.records import apply

        def commit(summary: str, writes: list[Write]) -> None:
            apply(self.database, writes, actor.name)
            if diff := diff_of(writes):
                self.log("change", f"profiles__{verb}", summary, consent="direct", diff=diff)

        needed = "delete" if verb == "delete" else "write"
        actor = self.require(f"model_profiles:{needed}", to="change a profile")
        with self.database.transaction():
            yield commit
