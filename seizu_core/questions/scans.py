"""Answer a Reading about findings, by keeping those of a scan that meet its conditions."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from seizu_core.findings import results, scans
from seizu_core.graph.rows import ALL_ROWS
from seizu_core.questions.directory import Thing
from seizu_core.questions.judges.facts import Facts
from seizu_core.questions.judges.selecting import select
from seizu_core.questions.reading import Reading
from seizu_core.questions.vocabulary import kinds, tests
from seizu_core.types.findings import SEVERITIES, Finding, Scan
from seizu_core.types.results import QueryResult


async def findings_result(facts: Facts, reading: Reading) -> QueryResult:
    context = replace(facts.context, limits=ALL_ROWS)
    context.actor.require("findings:read", to="read findings")
    if reading.ask == "changes" and not reading.since:
        scan = await scans.scan_since_last_change(context)
    else:
        is_accepted = reading.ask == "accepted"
        scan = await scans.scan(context, since=reading.since or None, with_accepted=is_accepted)
    found = await _meant(facts, reading, scan)
    if reading.ask == "changes":
        result = results.changes_output(context, scan).result
        ids, changes = (
            {each.id for each in found},
            (reading.change or "new", reading.change or "fixed"),
        )
        rows = [row for row in result.rows if row[1] in ids and row[0] in (*changes, "unseen")]
    elif reading.ask == "fixes" and len(found) == len(scan.findings) and not reading.group_by:
        result = results.items_output(context, scan).result
        rows = result.rows
    else:
        floors = [each for each in SEVERITIES if each in reading.severities] or SEVERITIES
        result = results.findings_output(context, scan, found, floors[-1], "").result
        rows = result.rows
        if reading.about.names or reading.ask == "fixes":
            rows = [[*row, finding.fix] for row, finding in zip(rows, found, strict=True)]
            result = result.model_copy(update={"columns": [*result.columns, "fix"]})
    if reading.about.names and result.coverage:
        named = [thing for name in reading.about.names if (thing := facts.directory.get(name))]
        gaps = facts.gaps_about(named, result.coverage.gaps)
        coverage = result.coverage.model_copy(update={"gaps": gaps})
        result = result.model_copy(update={"coverage": coverage})
    if reading.group_by:
        shown = {row[result.columns.index("id")] for row in rows}
        return _grouped(result, reading.group_by, [each for each in found if each.id in shown])
    return result.model_copy(update={"rows": rows[: reading.limit]})


async def _meant(facts: Facts, reading: Reading, scan: Scan) -> list[Finding]:
    about = reading.about
    found = [
        finding
        for finding in scan.findings
        if (finding.status == "accepted") == (reading.ask == "accepted")
        and (not reading.severities or finding.severity in reading.severities)
        and all(any(part in finding.rule for part in tests()[t].rules) for t in reading.topics)
    ]
    if not (about.kinds or about.conditions or about.without):
        return found
    everything = about.model_copy(update={"kinds": about.kinds or list(kinds())})
    things = [thing for thing, verdict in await select(facts, everything) if verdict.answer != "no"]
    keys = {
        text
        for thing in await _with_parts(facts, things, reading)
        for text in (thing.key, thing.id)
    }
    owners = {each.value for each in about.conditions if each.test == "owner" and not each.negated}
    is_only_by_owner = (
        not about.kinds and len(about.conditions) == len(owners) and not about.without
    )
    is_only_leaving_out = not about.kinds and all(each.negated for each in about.conditions)

    def is_meant(finding: Finding) -> bool:
        if finding.resource in keys or (about.names and any(s.to in keys for s in finding.path)):
            return True
        # A finding may be about something that the directory does not hold.
        is_stranger = facts.directory.get(finding.resource) is None
        return (is_only_leaving_out and is_stranger) or (
            is_only_by_owner and finding.owner in owners
        )

    return list(filter(is_meant, found))


async def _with_parts(facts: Facts, things: list[Thing], reading: Reading) -> list[Thing]:
    """Add what a finding may name in a thing's place, such as an instance's volume."""
    if not (reading.about.names or any(not each.negated for each in reading.about.conditions)):
        return things
    parts = []
    for whole, part in (("instance", "volume"), ("database", "snapshot"), ("user", "access_key")):
        links = await facts.directory.links(whole, part)
        parts += [each for thing in things for each in links.get(thing.key, ())]
    return things + parts


def _grouped(result: QueryResult, by: str, findings: list[Finding]) -> QueryResult:
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for finding in findings:
        groups[getattr(finding, by) or "(none)"][finding.severity] += 1
    severities = [] if by == "severity" else [*SEVERITIES]
    rows = [
        [name, counts.total(), *(counts[severity] for severity in severities)]
        for name, counts in sorted(groups.items(), key=lambda group: -group[1].total())
    ]
    return result.model_copy(update={"columns": [by, "findings", *severities], "rows": rows})
