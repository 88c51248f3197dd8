"""Start the engine's process, and talk to it from the parent."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import IO, Any, cast

from seizu_core.util.child_pipes import kill_child
from seizu_core.util.errors import GraphUnavailableError, SeizuError
from seizu_core.util.files import private_folder


class EngineProcess:
    """This calls the methods of `worker.Worker`, one at a time. Every call blocks."""

    def __init__(self, log_folder: Path, heap_mb: int, timeout_seconds: float = 0) -> None:
        self._log_folder = log_folder
        options = (
            f"-Xmx{heap_mb}m",
            *_within_address_limit(heap_mb),
            "-Xmn32m",  # The young generation would otherwise grow to a quarter of the heap.
            "-Duser.timezone=UTC",  # Neo4j's `datetime()` and `date()` are in UTC on any machine.
            f"-Darcadedb.maxPageRAM={heap_mb // 4}",
            "-Darcadedb.queryMaxHeapElementsAllowedPerOp=-1",  # The heap's size is the one limit.
            "-Darcadedb.queryMaxRangeSize=-1",
            # A rewritten query has more of both than the user wrote.
            "-Darcadedb.cypher.maxExpressionDepth=2000",
            "-Darcadedb.cypher.maxClauses=5000",
            f"-Darcadedb.command.timeout={round(timeout_seconds * 1000)}",
            "-Darcadedb.opencypher.loadCsv.allowFileUrls=false",
            "-Darcadedb.opencypher.loadCsv.allowRemoteUrls=false",
        )
        environment = os.environ | {
            "ARCADEDB_LOG_CONSOLE": "0",
            "ARCADEDB_LOG_DIR": str(log_folder),
            "ARCADEDB_NATIVE_ISOLATE_ARGS": " ".join(options),
        }
        with _log_file(log_folder) as log:
            self._process = subprocess.Popen(
                # -P keeps a module in the working directory from shadowing ours.
                [sys.executable, "-P", "-m", "seizu_core.graph.engines.embedded.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                # Ctrl-C is the parent's to handle. In a session of its own, Linux would give the
                # engine as much of the processors as the whole server, whatever its priority.
                process_group=0,
                umask=0o077 if os.name == "posix" else -1,
            )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._unanswered = 0

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def is_idle(self) -> bool:
        return not self._unanswered

    def send(self, method: str, *args: object, backlog: int = 0) -> None:
        """Start a call and let it run. If it fails, a later call raises its error.

        It first waits until no more than `backlog` earlier calls are unanswered.
        """
        while self._unanswered > backlog:
            self._next_reply()
        try:
            pickle.dump((method, args), self._requests)
            self._requests.flush()
        except (OSError, ValueError):
            raise self._died() from None
        self._unanswered += 1

    def call(self, method: str, *args: object) -> Any:
        self.send(method, *args)
        return self.wait()

    def close(self) -> None:
        kill_child(self._process)

    def wait(self) -> Any:
        """Return the reply to the call that was last sent."""
        reply = None
        while self._unanswered:
            reply = self._next_reply()
        return reply

    def _next_reply(self) -> Any:
        self._unanswered -= 1
        try:
            reply = pickle.load(self._replies)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise self._died() from None
        if isinstance(reply, SeizuError):
            raise reply
        return reply

    def _died(self) -> GraphUnavailableError:
        return GraphUnavailableError(
            "The embedded graph engine stopped, perhaps for lack of memory.",
            hint=f"Its logs are in {self._log_folder}.",
        )


def _within_address_limit(heap_mb: int) -> list[str]:
    """Return an option that fits the engine under `ulimit -v`. It would reserve 32 GiB."""
    if sys.platform == "win32":
        return []
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return []
    return [f"-XX:ReservedAddressSpaceSize={min(2 * heap_mb, limit // 2**20 // 2)}m"]


def _log_file(folder: Path) -> IO[bytes]:
    """Open the log, or the null device, since a graph can be read where no log can be kept."""
    try:
        (path := private_folder(folder) / "stderr.log").touch(mode=0o600)
        return path.open("ab")
    except OSError:
        return Path(os.devnull).open("wb")
