"""Run every rule whose data a graph has, and say why each of the others was not run."""

from msgspec.structs import replace

from seizu_core.findings.analyses import ANALYSES
from seizu_core.findings.analyses.access import POLICY_LABELS
from seizu_core.findings.hits import NotApplicableError, Outcome
from seizu_core.findings.holdings import Holdings
from seizu_core.findings.judging import judge
from seizu_core.findings.query_rules import run_query_rule
from seizu_core.findings.record import ScanRecord, Visibility
from seizu_core.findings.rules import Rule, RuleSet
from seizu_core.findings.scan_run import ScanRun
from seizu_core.graph.renames import label_in
from seizu_core.graph.renames.table import EARLIER_LABELS
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.queries.saved_query import SavedQuery
from seizu_core.tools.context import ToolContext
from seizu_core.types.findings import NotChecked
from seizu_core.util.errors import QueryError, UsageError
from seizu_core.util.heavy_work import in_thread, off_loop
from seizu_core.util.text import counted, sentence, shorten, timestamp

_GAPS_NAMED = 3
_REASON_CHARS = 600
_BEHIND = {"sensitive": ("AWSTag",), "admin": POLICY_LABELS}
_MODULES = {
    "AWSInspector": "Amazon Inspector",
    "AWS": "AWS",
    "Azure": "Azure",
    "GCP": "GCP",
    "GitHubDependabot": "GitHub's Dependabot alerts",
    "GitHub": "GitHub",
    "Kubernetes": "Kubernetes",
    "Okta": "Okta",
    "Trivy": "Trivy",
}


async def scan_graph(context: ToolContext, rules: RuleSet, state: str, inputs: str) -> ScanRecord:
    run = await ScanRun.open(context)
    outcomes: list[tuple[Rule, Outcome]] = []
    not_checked = []
    for rule in rules.rules:
        context.checkpoint()
        try:
            outcome = await _run_rule(run, rule, rules)
        except NotApplicableError as absence:
            not_checked.append(_not_checked(rule, absence.reason, absence.sync, applies=False))
        except (QueryError, UsageError) as error:
            reason, hint = f"it failed. {error.message}", error.hint or "Correct the rule."
            not_checked.append(_not_checked(rule, reason, hint, applies=True))
        else:
            gaps = context.masker().mask(list(dict.fromkeys(outcome.gaps or _unconfirmed(outcome))))
            outcomes.append((rule, outcome := replace(outcome, gaps=gaps)))
            # What is no fault as such cannot fail a scan by being unseen.
            if gaps and not rule.only_new:
                not_checked.append(_partly_checked(rule, outcome))
    for rule in rules.skipped:
        remedy = "Take it out of SEIZU_SKIPPED_RULES."
        not_checked.append(_not_checked(rule, "a setting skips it", remedy, applies=False))
    census = await in_thread(run.analysis.census) if run.analysis else set()
    guarded = await in_thread(run.analysis.guarded) if run.analysis else []
    holdings = Holdings(run)
    await off_loop(holdings.read, [outcome for _, outcome in outcomes])
    schema = run.queries.bulk.schema
    return ScanRecord(
        graph=context.reader.graph.name,
        graph_state=state,
        inputs=inputs,
        scanned_at=timestamp(),
        last_sync=schema.last_sync,
        detected=await in_thread(judge, run, outcomes, census, holdings),
        rules=[rule.summary(outcome.examined) for rule, outcome in outcomes],
        not_checked=sorted(not_checked, key=lambda each: not each.applies),
        visibility={
            rule.id: Visibility(
                gaps=outcome.gaps,
                nodes=_counts(schema, rule, outcome),
            )
            for rule, outcome in outcomes
        },
        census=sorted(census),
        holdings=holdings.entries(),
        guarded=[*guarded, *holdings.barriers()],
    )


def _unconfirmed(outcome: Outcome) -> list[str]:
    """A rule with an unconfirmed finding could not tell, even if it does not say what it lacks."""
    hits = (hit for hit in outcome.hits if hit.certainty == "unknown" and not hit.is_covered)
    return [f"{hit.resource.name}: the graph cannot confirm it" for hit in hits]


def _counts(schema: GraphSchema, rule: Rule, outcome: Outcome) -> dict[str, int]:
    counts = {}
    for name in (
        *outcome.reads,
        *(label for labels in rule.needs for label in labels.split("|")),
        *(each for code in rule.only_if for each in _BEHIND.get(code, ())),
    ):
        held = label_in(schema, name)
        profile = schema.labels.get(held) or schema.relationship_types.get(name)
        # Other nodes may have such an earlier label, and must not stand in for those that are gone.
        counts[held if name in EARLIER_LABELS else name] = profile.count if profile else 0
    return counts


async def _run_rule(run: ScanRun, rule: Rule, rules: RuleSet) -> Outcome:
    if rule.analysis:
        if run.analysis is None:
            raise _lacking("AWSAccount")
        _require(run, rule.needs)
        return await ANALYSES[rule.analysis](run, rule.params)
    query = rule.saved_query(rules.catalogue)
    _require(run, rule.needs or _usual_needs(rule, query))
    return await run_query_rule(run, rule, query)


def _usual_needs(rule: Rule, query: SavedQuery) -> list[str]:
    """An AWS account with none of something may be clean or unsynced, and the scope tells which."""
    label = query.examines.label if query.examines else ""
    if query.examines and query.examines.needs and label.startswith("AWS"):
        return [f"AWSAccount|{label}"]
    return [label or rule.label] if label or rule.label else []


def _require(run: ScanRun, needs: list[str]) -> None:
    for labels in needs:
        if not any(map(run.queries.bulk.has, labels.split("|"))):
            raise _lacking(labels)


def _lacking(labels: str) -> NotApplicableError:
    names = labels.split("|")
    modules = (
        next((module for start, module in _MODULES.items() if name.startswith(start)), "")
        for name in names
    )
    source = " or ".join(dict.fromkeys(filter(None, modules))) or "the provider that has them"
    return NotApplicableError(
        f"the graph has no {' or '.join(names)}", f"Sync {source} with Cartography."
    )


def _partly_checked(rule: Rule, outcome: Outcome) -> NotChecked:
    named = outcome.gaps[:_GAPS_NAMED]
    if more := len(outcome.gaps) - len(named):
        named.append(f"and {counted(more, 'more gap')}")
    remedy = outcome.remedy or "Sync what is missing with Cartography."
    found = _not_checked(rule, "; ".join(named), remedy, applies=True)
    has_run = bool(outcome.hits) or not outcome.examined.startswith("0 ")
    return found.model_copy(update={"is_partial": has_run})


def _not_checked(rule: Rule, reason: str, sync: str, *, applies: bool) -> NotChecked:
    # A clause may start with a name, whose case must stay.
    first, _, rest = reason.partition(" ")
    opening = first.capitalize() if first in ("the", "it", "its", "a", "no") else first
    return NotChecked(
        rule=rule.id,
        title=rule.title,
        severity=rule.worst_severity,
        applies=applies,
        reason=sentence(shorten(f"{opening} {rest}", _REASON_CHARS)),
        sync=sync,
    )
