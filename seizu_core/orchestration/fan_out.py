"""Turns one step into a step for each thing that an earlier step found."""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import Any

from seizu_core.evidence.cells import cell_text
from seizu_core.evidence.citations import CITATION, cited_in
from seizu_core.orchestration.plan import step_id, workers_of
from seizu_core.results import Evidence, Remark, Step
from seizu_core.text import compact_json, counted, shorten

Find = Callable[[str], Evidence | None]
_LISTED = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+(\S.*)", re.MULTILINE)
_ROWS_OF_AN_ITEM = 5
_NAMED_IN_A_CAVEAT = 20


def fanned_out(step: Step, steps: Sequence[Step], find: Find, most: int) -> tuple[Step, list[Step]]:
    """The step with what it leaves uncovered, and its children. With no items, there are none."""
    items: dict[str, list[str]] = {}
    caveats = []
    for source in workers_of([step.for_each or ""], steps):
        tables = _tables(source, find, step.item_column) if source.status == "passed" else []
        for table in tables:
            _add_rows(items, table, step.item_column)
        if not tables and source.status == "passed":
            for line in _LISTED.findall(source.result):
                items.setdefault(shorten(CITATION.sub("", line), 200), []).append(
                    shorten(line, 500)
                )
        for table in (each for each in tables if each.truncated):
            message = f"{table.id} was cut, so {step.id} did not cover the items beyond the cut."
            caveats.append(Remark(code="not_covered", message=message))
    covered, uncovered = [*items][:most], [*items][most:]
    if uncovered:
        named = ", ".join(shorten(item, 80) for item in uncovered[:_NAMED_IN_A_CAVEAT])
        more = " and more" * bool(uncovered[_NAMED_IN_A_CAVEAT:])
        message = (
            f"{step.id} covered {most} of {counted(len(items), 'item')}, and not {named}{more}. "
            "See CHAT_ORCHESTRATOR_MAX_EXPANSION."
        )
        caveats.append(Remark(code="not_covered", message=message))
    taken = {each.id for each in steps}
    children = [_child(step, item, items[item], taken) for item in covered]
    return step.changed(uncovered=uncovered, caveats=caveats, is_cut_short=bool(caveats)), children


def _tables(source: Step, find: Find, column: str) -> list[Evidence]:
    """Those that its result cites, else its last. A later one may be about something else."""
    cited = [*dict.fromkeys(id_ for id_, _ in cited_in(source.result))]
    for ids in (cited, source.evidence):
        tables = [table for table in map(find, ids) if table and table.detail is None]
        named = [table for table in tables if _column(table, column) is not None]
        if tables:
            return named if named and ids is cited else (named or tables)[-1:]
    return []


def _column(table: Evidence, wanted: str) -> int | None:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.rpartition(".")[2]).lower()

    return next((n for n, name in enumerate(table.columns) if plain(name) == plain(wanted)), None)


def _add_rows(items: dict[str, list[str]], table: Evidence, wanted: str) -> None:
    column = _column(table, wanted) or 0
    for number, row in enumerate(table.rows, start=1):
        shown = shorten(compact_json(dict(zip(table.columns, row, strict=True))), 600)
        for value in row[column] if isinstance(row[column], list) else [row[column]]:
            if name := _name(value):
                items.setdefault(name, []).append(f"[{table.id}:{number}] {shown}")


def _name(value: Any) -> str:
    if isinstance(value, dict) and isinstance(known := value.get("properties", value), dict):
        value = next((known[key] for key in ("id", "name") if known.get(key) is not None), value)
    return shorten(cell_text(value), 500)


def _child(parent: Step, item: str, rows: list[str], taken: set[str]) -> Step:
    """Named after its item and not its place, so that the same item gets the same id again."""
    id_ = f"{parent.id}.{step_id(item)}"
    while id_ in taken:
        id_ += "-" + hashlib.sha256(item.encode()).hexdigest()[:6]
    taken.add(id_)
    criteria = f"For its one item only, since other steps cover the rest. {parent.success_criteria}"
    return parent.changed(
        id=id_,
        parent=parent.id,
        for_each=None,
        item=item,
        item_rows="\n".join(rows[:_ROWS_OF_AN_ITEM]),
        success_criteria=criteria.strip(),
    )
