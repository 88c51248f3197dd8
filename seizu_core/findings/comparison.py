"""Tell what is new and what is fixed. A finding that lost its data is neither."""

import re
from collections.abc import Collection
from typing import Self

from msgspec import Struct

from seizu_core.findings.holdings import TOO_MANY_TO_VANISH
from seizu_core.findings.record import ScanRecord, Visibility
from seizu_core.types.findings import Certainty, Finding, Severity, is_at_least
from seizu_core.types.frozen import Frozen
from seizu_core.util.text import first_few, sentence

_LOST_DETAILS = (
    "It may not be new: the earlier graph has IAM details, routes or network ACLs that bear on it, "
    "and this one lacks them."
)
_COUNT = re.compile(r"\b\d[\d,]{0,8}\b")
_SUBJECT = re.compile(r"^(\S+): |\bthe role (\S+) trusts|under which (\S+) trusts")


class Known(Frozen):
    """This is as much of a finding as a comparison needs."""

    rule: str
    severity: Severity
    certainty: Certainty
    title: str
    owner: str | None = None
    resource: str = ""
    covered_by: list[str] = []
    names: list[str] = []
    """These name its resource, and each thing on its path."""
    extent: list[str] = []
    kinds: list[str] = []
    rests_on: list[str] = []
    undetailed: list[str] = []
    is_listed: bool = True
    stands_behind: list[str] = []
    only_new: bool = False


class Baseline(Frozen):
    known: dict[str, Known] = {}
    """The worst comes first."""
    others: list[str] = []
    """These findings are there, but are accepted or too minor to be of interest."""
    visibility: dict[str, Visibility] = {}
    unrun: dict[str, str] = {}
    """This says why each of the other rules did not run."""
    census: list[str] = []
    holdings: list[str] = []
    guarded: list[str] = []

    @classmethod
    def of(
        cls, record: ScanRecord, floor: Severity = "low", accepted: Collection[str] = ()
    ) -> Self:
        known, others = {}, []
        for each in record.detected:
            finding = each.finding
            if finding.id in accepted or not is_at_least(finding.severity, floor):
                others.append(finding.id)
                continue
            known[finding.id] = Known(
                rule=finding.rule,
                severity=finding.severity,
                certainty=finding.certainty,
                title=finding.title,
                owner=finding.owner,
                resource=finding.resource,
                covered_by=each.covered_by,
                names=[finding.name, *(step.to_name for step in finding.path)],
                extent=finding.extent,
                kinds=each.kinds,
                rests_on=each.rests_on,
                undetailed=each.undetailed,
                is_listed=each.is_listed,
                stands_behind=each.stands_behind,
                only_new=each.only_new,
            )
        unrun = {n.rule: n.reason for n in record.not_checked if n.rule not in record.visibility}
        return cls(
            known=known,
            others=others,
            visibility=record.visibility,
            unrun=unrun,
            census=record.census,
            holdings=record.holdings,
            guarded=record.guarded,
        )


class Changes(Struct):
    new: dict[str, str] = {}
    """Each id has a sentence if there is more to say than that it is new."""
    fixed: list[str] = []
    unseen: dict[str, str] = {}
    """Each id has a sentence that says why it cannot be told whether it has changed."""
    kept: list[str] = []
    """These are the earlier findings that are unseen, also those that were never listed."""


def compare(before: Baseline, now: Baseline) -> Changes:
    changes = Changes()
    _add_new(changes, before, now)
    _add_gone(changes, before, now)
    return changes


def carried_on(before: Baseline, now: Baseline, changes: Changes) -> Baseline:
    """Return what to compare with next. What is unseen stays known, or it would return as new."""
    kept = {id_: before.known[id_] for id_ in changes.kept}
    rules = {each.rule for each in kept.values()} & before.visibility.keys()
    seen = now.visibility | {rule: before.visibility[rule] for rule in rules}
    # The loss may also have lowered other findings on the same resource, which will rise again.
    resources, others = {each.resource for each in kept.values()}, set(now.others)
    lowered = {
        id_: was
        for id_, was in before.known.items()
        if was.resource in resources
        and id_ not in changes.new
        and (id_ in others or (id_ in now.known and worsening(now.known[id_], was)))
    }
    return now.model_copy(update={"known": now.known | lowered | kept, "visibility": seen})


def _add_new(changes: Changes, before: Baseline, now: Baseline) -> None:
    guarded = set(before.guarded)
    every_news = {
        id_: news
        for id_, finding in now.known.items()
        if (finding.is_listed or (finding.stands_behind and finding.rule in before.visibility))
        and (news := _news(finding, before.known.get(id_), before, now)) is not None
    }
    for id_, news in every_news.items():
        finding = now.known[id_]
        # Another finding tells of this one only if it is news itself.
        if any(other in every_news for other in finding.stands_behind):
            continue
        if not guarded.intersection(finding.undetailed):
            changes.new[id_] = news
        elif finding.is_listed:
            changes.unseen[id_] = _LOST_DETAILS


def _add_gone(changes: Changes, before: Baseline, now: Baseline) -> None:
    others, census, guarded = set(now.others), {*now.census, *now.holdings}, set(now.guarded)
    opened = {(now.known[id_].rule, now.known[id_].resource) for id_ in changes.new}
    for id_, was in before.known.items():
        if id_ in others:
            continue
        is_told = was.is_listed and not was.only_new
        if doubt := _doubt(was, now.known.get(id_), before, now, census):
            changes.kept.append(id_)
            if is_told:
                changes.unseen[id_] = doubt
        elif is_told and id_ not in now.known:
            # A bucket that one account could read is not fixed by being opened to everyone.
            is_outgrown = any((rule, was.resource) in opened for rule in was.covered_by)
            is_refuted = guarded.intersection(was.undetailed)
            if not (is_outgrown or is_refuted):
                changes.fixed.append(id_)


def _doubt(
    was: Known, still: Known | None, before: Baseline, now: Baseline, census: Collection[str]
) -> str:
    """Return a sentence if the graph no longer shows whether the finding holds."""
    if still:
        is_in_doubt = still.certainty == "unknown" and was.certainty != "unknown"
        return "The graph can no longer confirm it." if is_in_doubt else ""
    loss = _loss(was, before, now, census)
    return sentence(f"It is gone, but may not be fixed: {loss}") if loss else ""


def worsening(before: Known | Finding, now: Known | Finding) -> str:
    """Return a clause that says how a finding has got worse, if it has."""
    if before.certainty == "unknown" and now.certainty != "unknown":
        return "it was unknown, and is now confirmed"
    if not is_at_least(before.severity, now.severity):
        return f"it was {before.severity}, and is now {now.severity}"
    earlier = set(before.extent)
    gained = [value for value in now.extent if value not in earlier]
    return f"it now includes {first_few(gained, 3)}" if gained else ""


def _news(finding: Known, was: Known | None, before: Baseline, now: Baseline) -> str | None:
    if was:
        # What was left unlisted may not have recorded its extent.
        is_whole = was.is_listed or was.extent
        earlier = was if is_whole else was.model_copy(update={"extent": finding.extent})
        worse = worsening(earlier, finding)
        is_news = worse and not (finding.only_new and was.certainty == "unknown")
        return sentence(worse[0].upper() + worse[1:]) if is_news else None
    if seen := before.visibility.get(finding.rule):
        closed = _new_gaps(now.visibility.get(finding.rule, seen).gaps, seen.gaps)
        return "It may be older, since a gap could have hidden it before." if closed else ""
    return None if finding.only_new else "It could not be checked before."


def _loss(was: Known, before: Baseline, now: Baseline, census: Collection[str]) -> str:
    """Return a clause that names data which the finding needs, and the graph has lost."""
    if (seen := now.visibility.get(was.rule)) is None:
        reason = now.unrun.get(was.rule, "its rule was not run.")
        return reason[0].lower() + reason[1:]
    earlier = before.visibility.get(was.rule, Visibility())
    for gap in _new_gaps(earlier.gaps, seen.gaps):
        subject = subject_of(gap)
        if not subject or subject in was.names:
            return gap
    for entry in was.kinds:
        if entry not in census:
            account, _, kind = entry.partition(" ")
            return f"the graph has no {kind.replace('_', ' ')} of the account {account} any more"
    for label, count in earlier.nodes.items():
        if count >= TOO_MANY_TO_VANISH and not seen.nodes.get(label):
            return f"the graph had {count:,} of {label}, and has none"
    for entry in was.rests_on:
        if entry not in census:
            return f"the graph has no {entry} any more"
    return ""


def subject_of(gap: str) -> str:
    """Return the name of the one thing that a gap is about, if it is about only one."""
    found = _SUBJECT.search(gap)
    return next(filter(None, found.groups())) if found else ""


def _new_gaps(before: list[str], now: list[str]) -> list[str]:
    """Return the gaps that are new or wider. "2 of 9" is no wider than "2 of 10"."""
    sizes = {_COUNT.sub("#", gap): _size(gap) for gap in before}
    return [gap for gap in now if _size(gap) > sizes.get(_COUNT.sub("#", gap), -1)]


def _size(gap: str) -> int:
    count = _COUNT.search(gap)
    return int(count[0].replace(",", "")) if count else 0
