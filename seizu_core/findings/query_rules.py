"""Run a rule that is a query, and make a hit of the rows of each finding."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from seizu_core.analysis.answers import CERTAINTIES, AwsEntity, Certainty
from seizu_core.analysis.saved_queries.findings import SYNC_AGAIN
from seizu_core.evidence.cells import cell_text
from seizu_core.findings.hits import Hit, Outcome
from seizu_core.findings.rules import Rule
from seizu_core.findings.scan_run import ScanRun
from seizu_core.graph.rows import RowLimits
from seizu_core.queries.rule_fields import Context, node_labels
from seizu_core.queries.saved_query import SavedQuery
from seizu_core.queries.tools import run_saved
from seizu_core.tools.evidence import as_evidence, masking_errors
from seizu_core.types.results import Evidence
from seizu_core.util.errors import QueryError
from seizu_core.util.heavy_work import off_loop
from seizu_core.util.text import counted, spelling_hint
from seizu_core.util.validation import as_list

# Limit (queries): A rule's query is cut at {} rows, and the rule is listed as not wholly checked.
MOST_ROWS = 100_000
_CONTEXT_COLUMNS: dict[str, Context] = {
    "exposed": "internet",
    "is_admin": "admin",
    "is_sensitive": "sensitive",
    "is_exploited": "exploited",
}


async def run_query_rule(run: ScanRun, rule: Rule, query: SavedQuery) -> Outcome:
    # A rule that says what it needs is spared the checks, which can only guess at that.
    is_declared = bool(query.examines or rule.needs)
    reader = run.queries.reader if is_declared else run.context.reader
    context = replace(run.context, graph=reader, limits=RowLimits(MOST_ROWS))
    with masking_errors(query.cypher, context.masker()):
        output = await run_saved(context, query, rule.params, run.queries)
    found = await as_evidence(context, query.id, rule.params, replace(output, lists_findings=True))
    coverage = found.coverage
    has_count = coverage and coverage.noun and coverage.examined is not None
    gaps = _gaps(found)
    return Outcome(
        hits=await off_loop(_hits, run, rule, query, found) if found.rows else [],
        examined=counted(coverage.examined or 0, coverage.noun) if coverage and has_count else "",
        gaps=gaps,
        remedy=(coverage and coverage.remedy) or SYNC_AGAIN,
        notes=[each.message for each in found.warnings if each.code == "unseen_data"],
        reads=sorted(node_labels(query.pattern)),
        labels=list(filter(None, _label(rule, query).split("|"))),
        query=rule.query,
        params=found.given_params,
    )


def _label(rule: Rule, query: SavedQuery) -> str:
    return rule.label or (query.examines.label if query.examines else "")


def _gaps(found: Evidence) -> list[str]:
    gaps = list(found.coverage.gaps) if found.coverage else []
    gaps = gaps or [str(doubt).removesuffix(".") for doubt in found.doubts]
    if found.truncated:
        gaps.append(f"its query was cut at {counted(len(found.rows), 'row')}")
    return gaps


async def _hits(run: ScanRun, rule: Rule, query: SavedQuery, found: Evidence) -> list[Hit]:
    for column in (rule.resource, *rule.key, *rule.extent, *rule.unless):
        if column not in found.columns:
            hint = spelling_hint(column, found.columns) or f"It has {', '.join(found.columns)}."
            raise QueryError(f"Its query has no column {column}.", hint=hint)
    scope, label = query.examines, _label(rule, query)
    kind = scope.noun if scope and label == scope.label else ""
    hits: dict[tuple[str, ...], Hit] = {}
    for row in found.keyed_rows:
        if any(row[column] in values for column, values in rule.unless.items()):
            continue
        text, account = _text(row[rule.resource]), row.get("account")
        resource = await run.inventory.find(label, text, account, kind)
        subject = [resource.id] if resource else [text, _text(account)]
        identity = (*subject, *(_text(row[column]) for column in rule.key))
        if identity not in hits:
            unlisted = AwsEntity(id=text, name=text or "something with no id", kind=kind)
            hits[identity] = Hit(resource or unlisted, [], "unknown", identity)
        hits[identity].rows.append(row)
    for hit in hits.values():
        _sum_up(hit, rule, scope.verdict if scope else "certainty")
    return list(hits.values())


def _sum_up(hit: Hit, rule: Rule, verdict: str) -> None:
    hit.rows.sort(key=lambda row: CERTAINTIES.index(_certainty(row, verdict)))
    hit.certainty = _certainty(hit.rows[0], verdict)
    hit.detail = _text(hit.rows[0].get("why"))
    cells: Iterable[Any] = (row[column] for row in hit.rows for column in rule.extent)
    hit.extent = sorted({_text(value) for cell in cells for value in as_list(cell)})
    hit.contexts = [
        code
        for column, code in _CONTEXT_COLUMNS.items()
        if any(row.get(column) is True for row in hit.rows)
    ]


def _certainty(row: dict[str, Any], verdict: str) -> Certainty:
    if "unknown" in (row.get(verdict), row.get("certainty")):
        return "unknown"
    return "conditional" if row.get("certainty") == "conditional" else "certain"


def _text(cell: object) -> str:
    return "" if cell is None else cell_text(cell)
