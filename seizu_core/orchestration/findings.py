"""What steps found, as text for the stage that comes next."""

from collections.abc import Sequence

from seizu_core.orchestration.plan import children_of
from seizu_core.results import Evidence, Step
from seizu_core.text import compact_json, cut_in_middle, shorten
from seizu_core.tools.results import for_model

_LEAST_FOR_A_TABLE = 400
_STANDING = {"passed": "passed", "partial": "INCOMPLETE and not verified"}


def results_text(shown: Sequence[Step], steps: Sequence[Step], each_chars: int) -> str:
    """A step that stopped short keeps its findings, under a heading that says so."""
    parts = []
    for step in shown:
        item = f" Item: {step.item}." if step.item else ""
        lines = [f"## {step.id} ({_STANDING.get(step.status, 'FAILED')}): {step.goal}{item}"]
        lines += [f"Why: {step.reason}"] * (step.status != "passed")
        lines += [f"Caveat: {caveat.message}" for caveat in step.caveats]
        lines += [cut_in_middle(step.result, each_chars)] * (not children_of(step, steps))
        parts.append("\n".join(filter(None, lines)))
    return "\n\n".join(parts)


def rows_text(found: Sequence[Evidence], most_chars: int) -> str:
    """As many as can each have a useful part of the room."""
    tables = [each for each in found if each.detail is None][: most_chars // _LEAST_FOR_A_TABLE]
    lines = []
    for table in tables:
        room = most_chars // len(tables)
        query = shorten(f"{table.query} {compact_json(table.params)}", room // 4)
        lines.append(f"{query}\n{for_model(table, 0, room * 3 // 4)[0]}")
    return "\n".join(["Evidence:", *lines]) if lines else ""
