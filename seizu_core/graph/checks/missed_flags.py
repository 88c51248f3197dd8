"""This check finds the nodes that a query misjudges by a flag that Cartography left unset."""

from collections.abc import AsyncIterator, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.conditions import Test, tests_of
from seizu_core.graph.checks.lineage import is_call
from seizu_core.graph.checks.probes import ProbeWriter, TextEdit, wrapped
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.syntax import Element
from seizu_core.types.results import QueryWarning
from seizu_core.util.text import counted

_MOST_NODES = 1000
"""With this many, it warns without a probe, which would compare each node with every id."""
_IS_AMONG = ".id IN $seizu_ids"


class _MissedFlag(NamedTuple):
    labels: tuple[str, ...]
    keys: tuple[str, ...]
    needs: str
    """The pattern cannot match without this relationship type."""
    pattern: str
    """This Cypher follows a node `x`, and matches if that may deserve the flag."""
    reason: str
    remedy: str


_MISSED_FLAGS = [
    # Cartography's analysis of ACLs clears what a bucket's policy had set.
    _MissedFlag(
        labels=("S3Bucket", "ObjectStorage"),
        keys=("anonymous_access", "anonymous_actions"),
        needs="POLICY_STATEMENT",
        pattern="""-[:POLICY_STATEMENT]->(s)
            WHERE s.effect = 'Allow' AND s.condition IS NULL AND s.principal CONTAINS '"*"'
            AND NOT coalesce(x.restrict_public_buckets, false)""",
        reason="a policy that allows anyone",
        remedy="Use the saved query s3__public_buckets, which reads the policies.",
    ),
    # The ontology's flag follows the policy alone.
    _MissedFlag(
        labels=("S3Bucket", "ObjectStorage"),
        keys=("_ont_public",),
        needs="APPLIES_TO",
        pattern="""<-[:APPLIES_TO]-(a)
            WHERE a.uri CONTAINS '/groups/global/' AND NOT coalesce(x.ignore_public_acls, false)""",
        reason="an ACL that allows anyone",
        remedy="Use the saved query s3__public_buckets, which reads the ACLs too.",
    ),
    # Cartography looks only for exactly 0.0.0.0/0, and stores a rule from ::/0 with no source.
    _MissedFlag(
        labels=("EC2Instance", "ComputeInstance"),
        keys=("exposed_internet",),
        needs="MEMBER_OF_IP_RULE",
        pattern="""WHERE coalesce(x.publicipaddress, x.ipv6address) IS NOT NULL AND EXISTS {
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
    for element, flag, key in _flags_read(query):
        if not (edits := _as_if_set(element, key, query)):
            continue
        ids = await _deserving(element, flag, key, query)
        is_too_many = ids is not None and len(ids) == _MOST_NODES
        if is_too_many or (ids is None and query.says_none):
            message = f"`{key}` may not be set where there is {flag.reason}. {flag.remedy}"
            yield QueryWarning(code="missed_flag", message=message)
        if is_too_many or not ids:
            continue
        with_ids = replace(query, params={**query.params, "seizu_ids": ids})
        if await with_ids.is_changed_by(ProbeWriter(query, edits).whole()) is not False:
            things = counted(len(ids), query.noun(element))
            cause = f"`{key}` is not set on {things} with {flag.reason}"
            message = f"{cause}, which changes this result. {flag.remedy}"
            yield QueryWarning(code="missed_flag", message=message)


def _flags_read(query: CheckedQuery) -> Iterator[tuple[Element, _MissedFlag, str]]:
    read = {field.key for field in query.usage.fields}
    for flag, element in product(_MISSED_FLAGS, query.lineage.elements):
        if flag.needs in query.graph.schema.relationship_types and _label(element, flag, query):
            yield from ((element, flag, key) for key in flag.keys if key in read)


def _label(element: Element, flag: _MissedFlag, query: CheckedQuery) -> str:
    names = query.entity(element).names & query.graph.schema.labels.keys()
    return min((name for name in names if name.endswith(flag.labels)), default="")


async def _deserving(
    element: Element, flag: _MissedFlag, key: str, query: CheckedQuery
) -> list[object] | None:
    """Return the ids of the nodes that lack the flag and may deserve it, or None on failure."""
    probe = (
        f"MATCH (x:{quote_name(_label(element, flag, query))}) {flag.pattern} "
        f"AND coalesce(x.{quote_name(key)}, false) = false RETURN DISTINCT x.id"
    )
    rows = await query.graph.remembered(probe, _MOST_NODES)
    return None if rows is None else [id_ for (id_,) in rows]


def _as_if_set(element: Element, key: str, query: CheckedQuery) -> list[TextEdit]:
    """Return the edits by which the nodes in `$seizu_ids` pass each test as if flagged."""
    writer, edits = ProbeWriter(query), []
    for test in tests_of(query):
        if _is_of_flag(test, element, key, query):
            name = query.lineage.name_at(test.expression, element)
            is_among = f"{quote_name(name)}{_IS_AMONG}" if name else "true"
            wants_flag = test.asks_for_presence != (test.operator == "IS NULL")
            joint = "OR" if wants_flag == test.is_positive else "AND NOT"
            edits.append(wrapped(test.expression, " (", f" {joint} {is_among})"))
    for written in query.occurrences(element):
        wanted = query.constant(dict(written.properties).get(key))
        if wanted is True and not written.repeats:
            edits += writer.loosening(written, partial(_or_among, key, writer.name_of(written)))
    return edits


def _is_of_flag(test: Test, element: Element, key: str, query: CheckedQuery) -> bool:
    tested = test.expression
    if is_call(tested, "IS NULL", "IS NOT NULL"):
        tested = tested.operands[0]
    return any(read.element is element and read.key == key for read in query.lineage.reads(tested))


def _or_among(flag_key: str, name: str, key: str, test: str) -> str:
    return f"({test} OR {name}{_IS_AMONG})" if key == flag_key else test
