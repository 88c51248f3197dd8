"""Handle both ends of the pipes over which a child process takes pickled requests."""

import os
import pickle
import queue
import sys
import threading
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import Popen

# A child gets a third of a busy process's share. At a tenth, any busy neighbour would starve it.
_NICENESS = 5


def pipes_to_parent() -> tuple[queue.SimpleQueue[Any], IO[bytes]]:
    """In the child, return the parent's requests as they arrive, and the file for replies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the replies.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        # On a thread of its own, so that the parent's death ends even work that never would.
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    return requests, replies


def lower_priority() -> None:
    """In the child, let a server's own work go first whenever the processors are all in use."""
    if sys.platform != "win32":
        os.nice(_NICENESS)


def kill_child(process: "Popen[bytes]") -> None:
    """In the parent, kill the child and close its pipes."""
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
