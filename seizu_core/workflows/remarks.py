"""An error as a run's history keeps it."""

import logging

from seizu_core.errors import SeizuError
from seizu_core.hosting.host import FAULT
from seizu_core.results import Remark
from seizu_core.settings.secrets import redact
from seizu_core.store.runs import Run
from seizu_core.text import shorten

_log = logging.getLogger("seizu")


def remark_of(error: Exception, run: Run) -> Remark:
    if isinstance(error, SeizuError):
        return Remark(code=error.code, message=shorten(redact(str(error)), 1000))
    if isinstance(error, TimeoutError):
        return Remark(code="timeout", message="It took too long, and was stopped.")
    _log.error("Run %s hit a fault.", run.id, exc_info=error)
    return FAULT
