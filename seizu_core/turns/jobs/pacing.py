"""Spreads out the starts of a burst of turns, which would stall those that are streaming."""

import asyncio
import math
import time
from collections.abc import Callable

from seizu_core.util.fair_slots import FairSlots

_GAP_SECONDS = 0.0003
"""Starts are this far apart for each turn that is under way."""
_PROBE_SECONDS = 0.001
_MOST_LAG_SECONDS = 0.01
# Limit (server): A process that is fully busy starts a turn every {} s. The others wait.
_LONGEST_WAIT_SECONDS = 0.5


class StartPacer:
    def __init__(self, count_running: Callable[[], int]) -> None:
        self._count_running = count_running
        self._queue = FairSlots(1)
        self._started_at = -math.inf

    async def wait(self) -> None:
        """Return when one more turn may start. Users take turns to go first."""
        async with self._queue.slot():
            latest = time.monotonic() + _LONGEST_WAIT_SECONDS
            gap = _GAP_SECONDS * self._count_running()
            await asyncio.sleep(max(0, self._started_at + gap - time.monotonic()))
            while await _loop_lag() > _MOST_LAG_SECONDS and time.monotonic() < latest:
                pass
            self._started_at = time.monotonic()


async def _loop_lag() -> float:
    """Return how late a short timer is, which is how long the loop keeps any stream waiting."""
    due = time.monotonic() + _PROBE_SECONDS
    await asyncio.sleep(_PROBE_SECONDS)
    return time.monotonic() - due
