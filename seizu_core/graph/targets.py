"""This module finds which graph a command means, and opens it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import get_args

from seizu_core.graph.engines.embedded.availability import has_engine, require_engine
from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.graph.engines.neo4j.address import Address
from seizu_core.graph.port import Graph
from seizu_core.settings import Settings
from seizu_core.settings.fields import Source
from seizu_core.types.names import DEMO
from seizu_core.util.errors import GraphUnavailableError, NotFoundError, SeizuError, UsageError

# The demo's dates are relative to its build, so an old one would stop matching its findings.
_DEMO_LIFE = timedelta(days=3)


class NoGraphError(UsageError):
    code = "no_graph"


def resolve_target(settings: Settings, named: str | None) -> str:
    """Return an embedded graph's name or a Bolt URI, in the form that a session stores."""
    if named is None:
        named = _default_target(settings)
    if is_uri(named):
        return str(Address.parse(named, settings.neo4j_database))
    return DEMO if named == "demo" and not GraphLibrary(settings).exists(named) else named


def is_uri(target: str) -> bool:
    return "://" in target or "@" in target


async def open_graph(settings: Settings, target: str, notify: Callable[[str], None]) -> Graph:
    if is_uri(target):
        from seizu_core.graph.engines.neo4j.graph import Neo4jGraph

        return Neo4jGraph(Address.parse(target), settings)
    from seizu_core.graph.engines.embedded.graph import EmbeddedGraph

    require_engine()
    library = GraphLibrary(settings)
    if _needs_building(library, target):
        notify("Building the demo graph")
        await asyncio.to_thread(_build_demo, library)
    return EmbeddedGraph(library, target, settings.seizu_query_timeout_seconds)


@contextmanager
def starting_engine(settings: Settings, named: str | None) -> Iterator[None]:
    """Start an embedded graph's engine now, for `open_graph` to take over within the block.

    The engine takes as long to open as the rest of a command takes to load. Whatever is wrong
    with the graph is left for `open_graph` to report.
    """
    with ExitStack() as engines:
        with suppress(SeizuError):
            target, library = resolve_target(settings, named), GraphLibrary(settings)
            if has_engine() and not is_uri(target) and not _needs_building(library, target):
                generation = library.manifest(target).generation
                timeout = settings.seizu_query_timeout_seconds
                engines.callback(library.engine_pool(target, generation, timeout, kept=1).close)
        yield


def _default_target(settings: Settings) -> str:
    strongest_first = get_args(Source)
    fields = [field for field in ("seizu_graph", "neo4j_uri") if getattr(settings, field)]
    if fields:
        field = min(fields, key=lambda field: strongest_first.index(settings.source(field)))
        if field == "neo4j_uri":
            return str(Address.parse(settings.neo4j_uri, settings.neo4j_database))
        return settings.seizu_graph
    # Never the demo: an answer about a made-up company must not pass for one about yours.
    own = [name for name in GraphLibrary(settings).names() if name != DEMO]
    if len(own) == 1:
        return own[0]
    raise NoGraphError(
        "No graph is chosen.",
        hint=f"Add --graph with one of {', '.join(own)}, or set SEIZU_GRAPH."
        if own
        else f"{'Try --demo, set' if has_engine() else 'Set'} NEO4J_URI, or run `seizu init`.",
    )


def _demo_source() -> str:
    from seizu_core.demo import DEMO_VERSION

    return f"built-in demo, version {DEMO_VERSION}"


def _needs_building(library: GraphLibrary, target: str) -> bool:
    return target == DEMO and not _demo_is_current(library)


def _demo_is_current(library: GraphLibrary) -> bool:
    try:
        manifest = library.manifest(DEMO)
    except (NotFoundError, GraphUnavailableError):
        return False
    age = datetime.now(UTC) - datetime.fromisoformat(manifest.created_at)
    return manifest.source == _demo_source() and age < _DEMO_LIFE


def _build_demo(library: GraphLibrary) -> None:
    from seizu_core.demo import generate

    with library.changing(DEMO):
        if not _demo_is_current(library):  # Another process may have built it meanwhile.
            library.build(DEMO, generate(), _demo_source())
