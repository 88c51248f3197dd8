"""This check finds the nodes that a query misjudges by a flag that Cartography left unset."""

from collections.abc import AsyncIterator, Iterator
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.conditions import Test, tests_of
from seizu_core.graph.checks.lineage import is_call
from seizu_core.graph.checks.probes import ProbeWriter, TextEdit, wrapped
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.syntax import Element
from seizu_core.graph.cypher.usage import Field
from seizu_core.types.results import QueryWarning
from seizu_core.util.text import counted

_MOST_COUNTED = 1000
_IS_AMONG = ".id IN $seizu_ids"


class _MissedFlag(NamedTuple):
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    needs: str
    """The condition cannot hold without this relationship type."""
    condition: str
    """This Cypher holds for a node `x` that may deserve the flag."""
    reason: str
    remedy: str


_MISSED_FLAGS = [
    # Cartography's analysis of ACLs clears what a bucket's policy had set.
    _MissedFlag(
        labels=("S3Bucket", "ObjectStorage"),
        keys=("anonymous_access", "anonymous_actions"),
        needs="POLICY_STATEMENT",
        condition="""NOT coalesce(x.restrict_public_buckets, false) AND EXISTS {
            MATCH (x)-[:POLICY_STATEMENT]->(s)
            WHERE s.effect = 'Allow' AND s.condition IS NULL AND s.principal CONTAINS '"*"'
        }""",
        reason="a policy that allows anyone",
        remedy="Use the saved query s3__public_buckets, which reads the policies.",
    ),
    # The ontology's flag follows the policy alone.
    _MissedFlag(
        labels=("S3Bucket", "ObjectStorage"),
        keys=("_ont_public",),
        needs="APPLIES_TO",
        condition="""NOT coalesce(x.ignore_public_acls, false) AND EXISTS {
            MATCH (x)<-[:APPLIES_TO]-(a) WHERE a.uri CONTAINS '/groups/global/'
        }""",
        reason="an ACL that allows anyone",
        remedy="Use the saved query s3__public_buckets, which reads the ACLs too.",
    ),
    # It looks only for exactly 0.0.0.0/0, and stores a rule from ::/0 with no source.
    _MissedFlag(
        labels=("EC2Instance", "ComputeInstance"),
        keys=("exposed_internet",),
        needs="MEMBER_OF_IP_RULE",
        condition="""coalesce(x.publicipaddress, x.ipv6address) IS NOT NULL AND EXISTS {
            MATCH (x)-[:MEMBER_OF_EC2_SECURITY_GROUP|NETWORK_INTERFACE*1..2]->(g)
            <-[:MEMBER_OF_EC2_SECURITY_GROUP]-(r)
            WHERE (r:IpPermissionInbound OR r:AWSIpPermissionInbound) AND (
                EXISTS { MATCH (r)<-[:MEMBER_OF_IP_RULE]-(s) WHERE s.id ENDS WITH '/1' }
                OR NOT (EXISTS { MATCH (r)<-[:MEMBER_OF_IP_RULE]-() }
                    OR EXISTS { MATCH (g)-[:ALLOWS_TRAFFIC_FROM]->() })
            )
        }""",
        reason="an inbound rule that may be open to the internet",
        remedy="Use the saved query ec2__exposed_instances, which reads the rules.",
    ),
]


async def missed_flags(query: CheckedQuery) -> AsyncIterator[QueryWarning]:
    for element, flag in product(query.lineage.elements, _MISSED_FLAGS):
        for key in flag.keys:
            if not _may_apply(flag, query.field(element, key), query):
                continue
            if count := await _count_misjudged(flag, _FlagTests(element, key, query)):
                least = "at least " if count == _MOST_COUNTED else ""
                things = least + counted(count, query.noun(element))
                cause = f"`{key}` is not set on {things} with {flag.reason}"
                message = f"{cause}, which changes this result. {flag.remedy}"
                yield QueryWarning(code="missed_flag", message=message)


def _may_apply(flag: _MissedFlag, field: Field, query: CheckedQuery) -> bool:
    return (
        any(name.endswith(flag.labels) for name in field.owner.names)
        and flag.needs in query.graph.schema.relationship_types
        and any(used.key == field.key for used in query.usage.fields)
    )


class _FlagTests(NamedTuple):
    """This edits each place where a query tests one flag of one element."""

    element: Element
    key: str
    query: CheckedQuery

    def passing(self) -> list[TextEdit]:
        """Return the edits by which every node passes the tests."""
        edits = self._inline("true")
        for test in self._tests():
            edits.append(_forced(test, test.is_positive, "true"))
        return edits

    def as_if_set(self) -> list[TextEdit]:
        """Return the edits by which the nodes in `$seizu_ids` have the flag."""
        edits = self._inline(f"{ProbeWriter(self.query).name_of(self.element)}{_IS_AMONG}")
        for test in self._tests():
            name = self.query.lineage.name_at(test.expression, self.element)
            wants_flag = test.asks_for_presence != (test.operator == "IS NULL")
            where = f"{quote_name(name)}{_IS_AMONG}" if name else "true"
            edits.append(_forced(test, wants_flag == test.is_positive, where))
        return edits

    def _tests(self) -> Iterator[Test]:
        for test in tests_of(self.query):
            tested = test.expression
            if is_call(tested, "IS NULL", "IS NOT NULL"):
                tested = tested.operands[0]
            reads = self.query.lineage.reads(tested)
            if any(read.element is self.element and read.key == self.key for read in reads):
                yield test

    def _inline(self, where: str) -> list[TextEdit]:
        def loosen(key: str, test: str) -> str:
            return f"({test} OR {where})" if key == self.key else test

        edits = []
        for written in self.query.occurrences(self.element):
            wanted = self.query.constant(dict(written.properties).get(self.key))
            if wanted is True and not written.repeats:
                edits += ProbeWriter(self.query).loosening(written, loosen)
        return edits


def _forced(test: Test, outcome: bool, where: str) -> TextEdit:
    return wrapped(test.expression, " (", f" OR {where})" if outcome else f" AND NOT {where})")


async def _count_misjudged(flag: _MissedFlag, tests: _FlagTests) -> int:
    """Count the nodes that may deserve the flag, if the result would differ were it set."""
    if not (edits := tests.passing()):
        return 0
    query, key = tests.query, quote_name(tests.key)
    prefix = ProbeWriter(query, edits).prefix_for(tests.element)
    found = await query.probe(
        # The variable is a list if it is part of a repeated pattern.
        f"{prefix.text}\nUNWIND {prefix.name} AS seizu_item WITH DISTINCT seizu_item AS x "
        f"WHERE coalesce(x.{key}, false) = false AND {flag.condition} RETURN x.id",
        rows=_MOST_COUNTED,
    )
    if not found:
        return 0
    with_ids = replace(query, params={**query.params, "seizu_ids": [id_ for (id_,) in found]})
    is_changed = await with_ids.is_changed_by(ProbeWriter(query, tests.as_if_set()).whole())
    return 0 if is_changed is False else len(found)
