import threading
import time


def wait_until(condition, seconds=60):
    """The limit only keeps a broken test from hanging. It measures nothing."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "The condition never held."
        time.sleep(0.05)
    return found


class Withheld:
    """A step of the fake provider that gives its reply only once the test lets it."""

    def __init__(self, reply):
        self._reply = reply
        self._is_let = threading.Event()
        self.release = self._is_let.set

    def __call__(self, request):
        assert self._is_let.wait(60), "The test never released the reply."
        return self._reply
