"""Link documents to each other and to the graph. No link is stored, since both change."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias
from urllib.parse import unquote

from msgspec import Struct

from seizu_core.graph.finder import has_name_tags
from seizu_core.graph.port import Graph
from seizu_core.graph.rows import RowLimits

if TYPE_CHECKING:
    from seizu_core.vaults.documents import StoredDocument

EntityKind: TypeAlias = Literal[
    "vulnerability", "arn", "email", "ip", "account", "resource", "name"
]
_KEYS = "id name arn email login hostname publicipaddress privateipaddress cve_id".split()
# Limit (vaults): Documents are linked to the graph from up to {} nodes. The rest are not linked.
_MOST_NODES = 2000
_MOST_MEANT = 3


class NamedNode(Struct, frozen=True):
    labels: list[str]
    names: list[str]
    """The node's id comes first."""

    def __str__(self) -> str:
        return f"{':'.join(sorted(self.labels))} {self.names[0]}"


def best_matches(name: str, nodes: Sequence[NamedNode]) -> list[NamedNode]:
    """Return the nodes with this id, or else a few that have it as another name."""
    called = [node for node in nodes if name.lower() in map(str.lower, node.names)]
    by_id = [node for node in called if node.names[0].lower() == name.lower()]
    return by_id or called[:_MOST_MEANT]


async def nodes_called(graph: Graph, names: Collection[str]) -> list[NamedNode]:
    """Return the nodes that have any of these names, in one pass over the graph."""
    if not names:
        return []
    params = {"names": sorted({form for n in names for form in (n, n.lower(), n.upper())})}
    is_called = " OR ".join(f"n.{key} IN $names" for key in _KEYS)
    own = ", ".join(f"n.{key}" for key in _KEYS)
    queries = [f"MATCH (n) WHERE {is_called} RETURN labels(n), [{own}]"]
    if has_name_tags(await graph.schema()):
        tag = "(n)-[:TAGGED]->(t:AWSTag {key: 'Name'})"
        queries = [
            f"MATCH (n) WHERE {is_called} OPTIONAL MATCH {tag} RETURN labels(n), [{own}, t.value]",
            f"MATCH {tag} WHERE t.value IN $names RETURN labels(n), [{own}, t.value]",
        ]
    found = {}
    for query in queries:
        for labels, values in (await graph.read(query, params, RowLimits(_MOST_NODES))).rows:
            texts = [value for value in values if isinstance(value, str) and value.strip()]
            node = NamedNode(labels, [*dict.fromkeys(texts)])
            found[str(node)] = node
    return sorted(found.values(), key=str)


def links_between(
    own: StoredDocument, others: Sequence[StoredDocument]
) -> Iterator[tuple[str, StoredDocument]]:
    own_names, own_links = _names(own), _links(own)
    for other in (each for each in others if each.id != own.id):
        if own_links & _names(other):
            yield "it links to", other
        if own_names & _links(other):
            yield "links to it", other


def _names(document: StoredDocument) -> set[str]:
    """Return what a link to the document can be: its path after a slash, its title or its stem."""
    stem = posixpath.splitext(posixpath.basename(document.name))[0]
    return {f"/{document.name}", document.title.casefold(), stem.casefold()}


def _links(document: StoredDocument) -> set[str]:
    folder = posixpath.dirname(document.name)
    paths = (posixpath.normpath(posixpath.join(folder, unquote(link))) for link in document.links)
    return {*(f"/{path}" for path in paths), *map(str.casefold, document.links)}
