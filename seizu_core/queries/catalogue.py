"""The catalogue lists and searches the enabled saved queries, of plugins and of users."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from seizu_core.plugins.installed import PLUGIN_RECORD_KINDS
from seizu_core.queries.saved_query import SavedQuery
from seizu_core.queries.toolsets import Toolsets
from seizu_core.settings import Settings
from seizu_core.store.database import Database
from seizu_core.tools.services import Services
from seizu_core.util.caching import cached
from seizu_core.util.errors import NotFoundError
from seizu_core.util.search_index import SearchIndex
from seizu_core.util.text import closest, did_you_mean, shorten


class Catalogue:
    def __init__(self, bodies: Mapping[str, dict[str, Any]], cache: Path | None = None) -> None:
        """Hold the bodies, which were checked when saved, and parse each only when it is used."""
        self._bodies = bodies
        self._cache = cache
        self._parsed: dict[str, SavedQuery] = {}

    def __iter__(self) -> Iterator[SavedQuery]:
        return map(self.get, self._bodies)

    def __contains__(self, name: object) -> bool:
        return name in self._bodies

    def get(self, name: str) -> SavedQuery:
        """Return a saved query by its full name, or by the part after `__` if that is unique."""
        found = [name] if name in self else [n for n in self._bodies if n.endswith(f"__{name}")]
        if len(found) == 1:
            if (id_ := found[0]) not in self._parsed:
                self._parsed[id_] = SavedQuery(id=id_, **self._bodies[id_])
            return self._parsed[id_]
        raise NotFoundError(
            f"There is no saved query {shorten(name, 80)!r}.",
            hint=did_you_mean(closest(name, self._bodies)) or "`seizu tools list` shows them all.",
        )

    def search(self, text: str, limit: int) -> list[SavedQuery]:
        return [self.get(name) for name in self.index.search(text, limit)]

    @cached
    def index(self) -> SearchIndex:
        wording = {
            id_: ([b["name"], *b.get("examples", ())], b.get("keywords", []), b["description"])
            for id_, b in self._bodies.items()
        }
        return SearchIndex(wording, self._cache)


def catalogue_of(services: Services) -> Catalogue:
    return services.get(_load_catalogue, (*PLUGIN_RECORD_KINDS, "toolset", "tool"))


def _load_catalogue(database: Database, settings: Settings) -> Catalogue:
    cache = settings.folders.cache
    return Catalogue(Toolsets(database, cache).runnable(), cache / "query-terms.json")
