"""A workspace is what one process has open. Each part is imported and opened on first use."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from seizu_core.graph.targets import NoGraphError, open_graph, resolve_target
from seizu_core.settings import Settings
from seizu_core.store.database import Database
from seizu_core.store.opening import open_database
from seizu_core.tools.services import Services

if TYPE_CHECKING:
    from seizu_core.graph.reader import GraphReader
    from seizu_core.tools.tool import Tool
    from seizu_core.vaults.semantic_index import SemanticIndex


class Workspace:
    """A workspace checks no permission. Work for a user goes through a `UserScope` of it."""

    def __init__(
        self, settings: Settings, *, checks: bool = True, custom: Mapping[str, Tool] | None = None
    ) -> None:
        self.settings = settings
        self._custom = custom or {}
        self._checks = checks
        self._readers: dict[str, GraphReader] = {}
        self._opening = asyncio.Lock()
        self._closing = ExitStack()

    @cached_property
    def database(self) -> Database:
        return open_database(self.settings)

    @cached_property
    def services(self) -> Services:
        from seizu_core.agent.tool_groups import REGISTRY

        return Services(self.database, self.settings, replace(REGISTRY, custom=self._custom))

    @property
    def semantic_index(self) -> SemanticIndex:
        from seizu_core.vaults.semantic_index import SemanticIndex

        return self.services.get(SemanticIndex)

    def start_tracing(self) -> None:
        """Export traces until the workspace is closed, if the settings ask for that."""
        if self.settings.telemetry_enabled and self.settings.telemetry_otlp_endpoint:
            from seizu_core.telemetry.tracing import tracing

            self._closing.enter_context(tracing(self.settings))

    def usual_graph(self) -> str | None:
        """Return the graph that the settings name, or None if they name none."""
        with suppress(NoGraphError):
            return resolve_target(self.settings, None)
        return None

    async def reader(self, target: str, notify: Callable[[str], None]) -> GraphReader:
        """Return the graph's reader, which is opened once. `notify` is told of a slow opening."""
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
        self._closing.close()
