"""A way leads from one thing on a path to the next."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from seizu_core.analysis.answers import StepKind
from seizu_core.analysis.iam.evaluator import Verdict
from seizu_core.analysis.iam.explaining import listed
from seizu_core.analysis.iam.truth import Truth

_ADMIN_PREFIX = "admin:"


class Way(Struct, frozen=True):
    """This is one means, and all that it leads to. Many principals can share one's `targets`."""

    kind: StepKind
    how: str
    """In this clause, `{target}` stands for the name of what the way leads to."""
    targets: Mapping[str, Truth]
    technique: str = ""
    actions: Sequence[str] = ()
    doubt: str = ""
    """This says what the graph lacks, if a target is `unknown`. It may hold `{target}` too."""
    proviso: str = ""
    """This says what must hold, if a target is `conditional`."""
    notes: Sequence[str] = ()
    """These say what was not seen, and could only close the way."""
    is_for_anyone: bool = False
    """This is True if the principal has this way only because everyone has it."""


def admin_of(account: str) -> str:
    """Return the node that stands for holding admin rights in an account."""
    return _ADMIN_PREFIX + account


def administered_by(node: str) -> str | None:
    return node.removeprefix(_ADMIN_PREFIX) if node.startswith(_ADMIN_PREFIX) else None


def proviso_of(verdict: Verdict) -> str:
    """Return what must hold for a conditional verdict to allow the request."""
    return f"the request has the right {listed(verdict.open_keys)}" if verdict.open_keys else ""
