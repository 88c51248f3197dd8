"""Keep the user's embedded graphs. A graph is rebuilt beside its old copy, then switched."""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from seizu_core.graph.engines.embedded.availability import require_engine
from seizu_core.graph.engines.embedded.pool import EnginePool
from seizu_core.graph.engines.embedded.process import EngineProcess
from seizu_core.graph.engines.embedded.seal import check_seal, damaged
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.settings import Settings
from seizu_core.types.frozen import Frozen
from seizu_core.types.graph_records import Record
from seizu_core.util.errors import (
    GraphError,
    GraphUnavailableError,
    NotFoundError,
    QueryError,
    UsageError,
)
from seizu_core.util.files import (
    NO_ACCESS,
    advice_for_home,
    private_folder,
    private_lock,
    replace_text,
)
from seizu_core.util.heavy_work import is_serving_users
from seizu_core.util.text import closest, did_you_mean, shorten, timestamp

FORMAT = 2
"""Only a graph with renamed labels, types or keys needs this format. The others have 1."""
# Limit (imports): A graph's name has up to 64 letters, digits, dots, dashes and underscores. Any
# other is refused.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_GENERATION = "g" + "[0-9a-f]" * 8


class _Versioned(Frozen):
    format: int = 1


class Manifest(_Versioned):
    name: str
    source: str
    created_at: str
    nodes: int
    relationships: int
    last_sync: float | None
    generation: str
    """This folder, beside the manifest, holds the database and its schema."""
    aliases: dict[str, list[str]]
    typed_keys: list[str] = []
    """These properties hold a time, a duration, or a datetime that is not in plain UTC."""
    renamed_labels: dict[str, str] = {}
    renamed_types: dict[str, str] = {}
    renamed_keys: dict[str, str] = {}
    """These three give the engine's name for each of the user's that it cannot store."""


class GraphLibrary:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._root = settings.folders.graphs

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self._root.glob("*/graph.json"))

    def exists(self, name: str) -> bool:
        return (self._folder(name) / "graph.json").exists()

    def require(self, name: str) -> None:
        if not self.exists(name):
            raise NotFoundError(
                f"There is no graph named {name!r}.",
                hint=did_you_mean(closest(name, self.names()))
                or "`seizu graph list` shows your graphs, and `seizu graph import` adds one.",
            )

    def manifest(self, name: str) -> Manifest:
        self.require(name)
        with _reading(name):
            saved = (self._folder(name) / "graph.json").read_bytes()
            # Read by itself, since a newer format may have none of today's other fields.
            if _Versioned.model_validate_json(saved).format > FORMAT:
                raise GraphUnavailableError(
                    f"The graph {name!r} was written by a newer Seizu.", hint="Upgrade Seizu."
                )
            return Manifest.model_validate_json(saved)

    def schema(self, name: str) -> GraphSchema:
        path = self._folder(name) / self.manifest(name).generation / "schema.json"
        with _reading(name):
            return GraphSchema.from_json(path.read_bytes())

    def check_sound(self, name: str) -> None:
        """Read every file of the graph through, and raise if one is damaged."""
        database = self._folder(name) / self.manifest(name).generation / "db"
        check_seal(database, name, thoroughly=True)

    def start_engine(self, name: str, timeout_seconds: float = 0) -> EngineProcess:
        """Return a new engine at once. It opens the graph in the background."""
        manifest = self.manifest(name)
        engine = self._new_engine(timeout_seconds)
        database = self._folder(name) / manifest.generation / "db"
        renamed = [*manifest.renamed_labels.items(), *manifest.renamed_types.items()]
        originals = {stored: name for name, stored in renamed}
        typed_keys = [manifest.renamed_keys.get(key, key) for key in manifest.typed_keys]
        if is_serving_users():
            engine.send("give_way")
        engine.send("open", str(database), manifest.aliases, originals, typed_keys, backlog=1)
        return engine

    @property
    def most_engines(self) -> int:
        return self._settings.seizu_embedded_engines

    def engine_pool(
        self, name: str, generation: str, timeout_seconds: float, kept: int
    ) -> EnginePool:
        """Join this process's other clients that read the same files within the same limits."""
        files = (self._folder(name) / generation).resolve()
        key = (files, self._settings.seizu_embedded_heap_mb, timeout_seconds)
        return EnginePool(key, lambda: self.start_engine(name, timeout_seconds), kept)

    def build(self, name: str, records: Iterable[Record], source: str) -> Manifest:
        """Create or replace a graph. Call inside `changing`. A failure changes nothing."""
        from seizu_core.graph.engines.embedded.loader import Loader

        require_engine()
        folder = self._folder(name)
        generation = folder / f"g{secrets.token_hex(4)}"
        try:
            self._sweep_others(name)
            self._sweep(name)
            private_folder(generation)
            with closing(self._new_engine()) as engine:
                loader = Loader(engine)
                schema, aliases = loader.load(records, generation)
            if not schema.nodes:
                self._refuse_to_empty(name)
            renamer = loader.renamer
            manifest = Manifest(
                format=FORMAT if renamer.labels or renamer.types or loader.renamed_keys else 1,
                name=name,
                source=source,
                created_at=timestamp(),
                nodes=schema.nodes,
                relationships=schema.relationships,
                last_sync=schema.last_sync,
                generation=generation.name,
                aliases=aliases,
                typed_keys=sorted(loader.typed_keys),
                renamed_labels=renamer.labels,
                renamed_types=renamer.types,
                renamed_keys=loader.renamed_keys,
            )
            replace_text(generation / "schema.json", schema.to_json())
            replace_text(folder / "graph.json", manifest.model_dump_json(indent=2))
        except BaseException as error:
            self._sweep(name, generation)
            if isinstance(error, OSError | QueryError):
                raise self._not_written(name, error) from None
            raise
        self._sweep(name)
        return manifest

    def remove(self, name: str) -> None:
        with self.changing(name):
            (self._folder(name) / "graph.json").unlink(missing_ok=True)
            shutil.rmtree(self._folder(name), ignore_errors=True)

    @contextmanager
    def changing(self, name: str, timeout: float = -1) -> Iterator[None]:
        """Wait for any other process that is changing this graph."""
        lock = self._settings.folders.locks / f"graph-{self._folder(name).name}.lock"
        try:
            held = private_lock(lock, timeout).acquire()
        except OSError as error:
            raise self._not_written(name, error) from None
        with held:
            yield

    def _refuse_to_empty(self, name: str) -> None:
        """Raise if the graph has nodes, since an export that failed may look like an empty one."""
        if self.exists(name) and self.manifest(name).nodes:
            raise UsageError(
                f"The source has no nodes, so the graph {name!r} was not replaced.",
                hint=f"If it should be empty, run `seizu graph remove {name}` first.",
            )

    def _not_written(self, name: str, error: OSError | QueryError) -> GraphError:
        cause = error.message if isinstance(error, QueryError) else f"{error.strerror or error}."
        advice = f"Check the free space for {self._root}, and SEIZU_EMBEDDED_HEAP_MB."
        if isinstance(error, OSError) and error.errno in NO_ACCESS:
            advice = advice_for_home(error.errno, self._settings.folders.data)
        return GraphError(
            f"The graph {name!r} could not be written: {cause}",
            hint=f"Nothing was changed. {advice}",
        )

    def _sweep(self, name: str, *failed: Path) -> None:
        """Delete each copy but the one in use, such as what a killed build left."""
        folder = self._folder(name)
        unused = {*folder.glob(_GENERATION), *folder.glob(".graph.json.*")}
        try:
            unused.discard(folder / self.manifest(name).generation)
        except NotFoundError:
            pass
        except GraphUnavailableError:  # Which one is in use is unknown.
            unused = set(failed)
        for path in unused:
            with suppress(OSError):
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()
        with suppress(OSError):
            folder.rmdir()  # Only if there is no graph in it.

    def _sweep_others(self, name: str) -> None:
        """Delete what the killed builds of other graphs left, which no command could remove."""
        for folder in self._root.glob("*/"):
            if folder.name != name and _NAME.fullmatch(folder.name) and not folder.is_symlink():
                # If it is locked, a build is running there.
                with suppress(GraphError), self.changing(folder.name, timeout=0):
                    self._sweep(folder.name)

    def _new_engine(self, timeout_seconds: float = 0) -> EngineProcess:
        logs = self._settings.folders.cache / "engine"
        return EngineProcess(logs, self._settings.seizu_embedded_heap_mb, timeout_seconds)

    def _folder(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise UsageError(
                f"{shorten(name, 80)!r} is not a graph name.",
                hint="A name has up to 64 letters, digits, dots, dashes and underscores. "
                "To use a file, load it first with `seizu graph import FILE --name NAME`.",
            )
        return self._root / name


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError):
        raise damaged(name) from None
