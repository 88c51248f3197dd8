"""This module judges whether the evidence is about what the question names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce

from msgspec import Struct

from seizu_core.evidence.identifiers import (
    HYPHENATED,
    held_text,
    holds,
    identifiers_in,
    reads_as_a_name,
    without_names,
)
from seizu_core.evidence.subjects import CLOUDS, Subject, kinds_in, owners_named, words
from seizu_core.evidence.vulnerability_names import may_mean
from seizu_core.graph.cypher.analysis import analyse
from seizu_core.graph.cypher.cursor import UnparsedError
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.types.results import Evidence
from seizu_core.util.caching import cached
from seizu_core.util.text import plural

_ROWS_READ = 100
_CHARS_READ = 12_000
_LABEL = re.compile(r"[:|&]\s*`?([A-Z]\w*)")
_ALIAS = re.compile(r"(?i)\bAS\s+\w+|//.*")
_ACCOUNTS = frozenset({"AWSAccount", "AzureSubscription", "GCPProject"})


class Reads(Struct, frozen=True, dict=True):
    """This knows what some evidence is about."""

    evidence: Sequence[Evidence]
    schema: GraphSchema

    @cached
    def asked_for(self) -> str:
        """Return the queries and their values, in lower case."""
        return held_text([_request(each) for each in self.evidence])

    @cached
    def subject(self) -> Subject:
        subjects = (Subject.of(" ".join(self._about(each))) for each in self.evidence)
        return reduce(Subject.__or__, subjects, Subject())

    @cached
    def is_opaque(self) -> bool:
        """Return True if it may be about anything, as a program or a query with no label may."""
        return any(
            each.kind in ("external", "code") or (each.kind == "cypher" and not _labels(each))
            for each in self.evidence
        )

    def covers_provider(self, provider: str) -> bool:
        own = self.subject.providers
        if provider in own or self.is_opaque:
            return True
        # Pods run in a cloud, and a label such as `CVE` or `Device` belongs to no provider.
        return own <= {"Kubernetes"} and provider in self.in_graph.providers

    def covers_kind(self, kind: str) -> bool:
        return self.is_opaque or self.subject.covers_kind(kind)

    @cached
    def in_graph(self) -> Subject:
        return Subject.of(" ".join(self.schema.labels))

    def _about(self, evidence: Evidence) -> Iterator[str]:
        labels = _labels(evidence)
        alike = {name for found in self.schema.label_sets if labels & {*found} for name in found}
        for label in alike:
            # Every user is a principal, but a query for users reads no role.
            yield label.replace("Principal", "").replace("Identity", "")
        yield from _request(evidence)
        if evidence.coverage:
            yield from (*evidence.coverage.labels, evidence.coverage.noun)
        if evidence.kind == "analysis":  # It follows every kind of step, whatever it was asked.
            yield "AWS principal account"
        if evidence.basis.status == "rows":
            yield from evidence.columns
            cells = held_text([evidence.rows[:_ROWS_READ], evidence.detail]).split("\n")
            # Keys and labels repeat in every row, and say the most.
            text = "\n".join(cell for cell, _ in Counter(cells).most_common())[:_CHARS_READ]
            yield from (without_names(text), "cve" if "cve-" in text else "")


def off_subject(question: str, reads: Reads, *, is_empty: bool, known: str) -> str:
    """Say how the reads miss the question, or return "". `known` is what earlier results hold."""
    if not reads.evidence or any(e.kind not in ("cypher", "analysis") for e in reads.evidence):
        return ""
    asked, providers = Subject.of(question), owners_named(question)
    if is_empty:
        providers |= owners_named(question, surely=False) | (asked.providers & CLOUDS)
    for provider in sorted(providers):
        if reads.covers_provider(provider):
            continue
        if provider not in reads.in_graph.providers:
            return f"the question is about {provider}, and the graph has no data from it."
        if is_empty:
            return f"the question is about {provider}, and the query is about {_named(reads)}."
    if not is_empty:
        return ""
    kinds = [kind for kind in kinds_in(words(question)) if kind != "account"]
    if kinds and reads.subject.kinds and not any(map(reads.covers_kind, kinds)):
        return f"the question is about {plural(kinds[0])}, and the query is about {_named(reads)}."
    return _other_value(question, reads, known)


def _other_value(question: str, reads: Reads, known: str) -> str:
    """Notice a search for another CVE, host or account than the one in the question."""
    searched = reads.asked_for
    for cve in (name.upper() for name in identifiers_in(searched) if name.startswith("cve-")):
        is_meant = any(may_mean(question, other) for other in re.findall(r"cve-[\d-]+", searched))
        if not is_meant and not holds(known, cve):
            return f"the query looks for {cve}, which the question does not name."
    given = f"{question.lower()}\n{known}"
    prefixes = {name.partition("-")[0] for name in HYPHENATED.findall(searched) if "-" in name}

    def kin_in(text: str) -> list[str]:
        return [n for n in HYPHENATED.findall(text) if "-" in n and reads_as_a_name(n, prefixes)]

    for find in (identifiers_in, kin_in):
        named = find(question)
        strays = [name for name in find(searched) if not holds(given, name) and name != "0.0.0.0/0"]
        if named and strays and not any(holds(searched, name) for name in named):
            return f"the question is about {named[0]}, and the query is about {strays[0]}."
    scopes = [set(_accounts(each)) for each in reads.evidence]
    if all(scopes) and len(accounts := set().union(*scopes)) == 1:
        (account,) = accounts
        # People write "prod" for "production".
        if not any(word[:4] in given for word in re.findall(r"[^\W_]+", account.lower())):
            return (
                f"the query looks only at the account {account}, which the question does not name."
            )
    return ""


def _accounts(evidence: Evidence) -> Iterator[str]:
    """Yield the accounts to which a read is confined."""
    if evidence.tool != "graph__query":
        given = evidence.arguments.get("params") or evidence.arguments
        yield from [str(given["account"])] if given.get("account") else ()
        return
    try:
        usage = analyse(Statement(evidence.query or "").tree, evidence.params)
    except (UnparsedError, RecursionError):
        return
    for test in usage.comparisons:
        is_equal = test.operator == "=" and test.filters and not test.negated
        is_account = test.field.owner.names & _ACCOUNTS and test.field.key in ("name", "id")
        if is_equal and is_account and isinstance(test.value, str):
            yield test.value


def _request(evidence: Evidence) -> list[str]:
    """Return what was asked for, less aliases and comments, which make no query about Azure."""
    given = [evidence.tool, held_text(list(evidence.given_params.values()))]
    if evidence.tool != "graph__query":
        given.append(held_text([v for v in evidence.arguments.values() if v is not None]))
    return [_ALIAS.sub(" ", evidence.query or ""), *given]


def _labels(evidence: Evidence) -> set[str]:
    """Return the query's labels, without its relationship types, which are in capitals."""
    names = _LABEL.findall(evidence.query or "")
    return {name for name in names if not name.isupper() or name == "CVE"}


def _named(reads: Reads) -> str:
    nouns = [each.coverage.noun for each in reads.evidence if each.coverage and each.coverage.noun]
    names = [*map(plural, nouns)] or sorted({n for e in reads.evidence for n in _labels(e)})
    return " and ".join(list(dict.fromkeys(names))[:2]) or "something else"
