"""Reads nodes and their neighbours. Each read passes the gate, so it is permitted and masked."""

from typing import Any, TypeAlias

from msgspec import Struct

from seizu_cli.tui.state.app_state import AppState
from seizu_core.client import tools
from seizu_core.client.display.graphs import node_pattern, reference_to
from seizu_core.types.results import Evidence
from seizu_core.types.tool_requests import ToolRequest
from seizu_core.util.errors import NotFoundError
from seizu_core.util.masking import MASK

Node: TypeAlias = dict[str, Any]
# Limit (display): A node's neighbours are cut at {} for each relationship type.
MOST_OF_A_KIND = 200
_LONGEST_NAME = 500


class Neighbours(Struct, frozen=True):
    """These nodes are at the far end of one type of relationship, in one direction."""

    type: str
    is_outgoing: bool
    total: int
    nodes: list[Node]


def is_node(value: Any) -> bool:
    """Return True if the value has a node's shape. A map in a result may only claim to be one."""
    match value:
        case {"kind": "node", "labels": list(labels), "properties": dict()}:
            return all(isinstance(label, str) for label in labels)
    return False


async def nodes_called(state: AppState, value: Any) -> list[Node]:
    """Find the nodes whose name or id is this value, since most rows hold only that."""
    is_name = isinstance(value, str) and 0 < len(value.strip()) <= _LONGEST_NAME
    if not is_name or not state.can("query:execute"):
        return []
    found = await _read(state, tools.graph.find_node(value))
    nodes: list[Node] = []
    for _, labels, key, _, id_ in (row for row in found if row[0] == "exact"):
        pattern, params = node_pattern(labels, {key: value} if id_ is None else {"id": id_})
        rows = await _read(state, tools.graph.query(f"MATCH {pattern} RETURN n LIMIT 50", params))
        nodes += [node for (node,) in rows if is_node(node) and node not in nodes]
    return nodes


async def neighbours_of(state: AppState, node: Node) -> list[Neighbours]:
    match, params = await _identified(state, node)
    groups = []
    for pattern in ("(n)-[r]->(m)", "(n)<-[r]-(m)"):
        query = f"""{match} MATCH {pattern} WITH type(r) AS type, m ORDER BY m.name, m.id
            RETURN type, count(m), collect(m)[..{MOST_OF_A_KIND}] ORDER BY type"""
        for type_, total, nodes in await _read(state, tools.graph.query(query, params)):
            groups.append(Neighbours(type_, "->" in pattern, total, [*filter(is_node, nodes)]))
    return groups


async def _identified(state: AppState, node: Node) -> tuple[str, dict[str, Any]]:
    """Return a MATCH that finds only this node, and its parameters. Results hold no engine ids."""
    usable = {
        key: value
        for key, value in node["properties"].items()
        if isinstance(value, str | int)
        and len(str(value)) <= _LONGEST_NAME
        and MASK not in str(value)
    }
    reference = reference_to(node)
    for keys in ({reference.key: reference.value} if reference else {}, usable):
        pattern, params = node_pattern(node["labels"], keys)
        match = f"MATCH {pattern}"
        ((count,),) = await _read(state, tools.graph.query(f"{match} RETURN count(n)", params))
        if count == 1:
            return match, params
        if count == 0 and keys is not usable:
            raise NotFoundError("This node is no longer in the graph.")
    raise NotFoundError("Its properties do not tell it from other nodes, so it cannot be followed.")


async def _read(state: AppState, request: ToolRequest[Evidence]) -> list[list[Any]]:
    return (await state.client.run(request, graph=state.chat.graph)).rows
