"""Read BloodHound's OpenGraph JSON.

As in BloodHound, the files of one import are merged: a node may be described several times, and an
edge may name its ends by id, by name or by properties. So all are read before any is returned.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NoReturn

from msgspec import Struct

from seizu_core.graph.files import values
from seizu_core.graph.files.json_stream import JsonStream
from seizu_core.graph.files.source import Source
from seizu_core.graph.files.values import BadValueError, shown
from seizu_core.types.graph_records import NodeRecord, Property, Record, RelationshipRecord
from seizu_core.util.text import counted

_PLAIN_MEMBER = r'"[^"]*"\s*:\s*(?:"[^"]*"|[\w.+-]+)\s*,\s*'
_START = re.compile(rf'(?s)\s*\{{\s*(?:{_PLAIN_MEMBER})*+(?:"metadata".*?)?"graph"\s*:\s*\{{')
_OWN_KEYS = re.compile(r'"(kinds|match_by)"\s*:|"start"\s*:\s*\{\s*"(value|kind)"')
_KEYS = {"nodes": {"id", "kinds", "properties"}, "edges": {"kind", "start", "end", "properties"}}
_SHAPE = (
    'In OpenGraph, a node is {"id":"1","kinds":["A"],"properties":{}} and an edge is '
    '{"kind":"R","start":{"value":"1"},"end":{"match_by":"name","value":"ana","kind":"A"}}.'
)
_CUT_OFF = "The file may be cut off. Correct that line, or run its collector again."
_ID = "objectid"


class _Endpoint(Struct, frozen=True):
    wanted: tuple[tuple[str, str | int | float | bool], ...]
    """The node has each of these properties."""
    kind: str

    def __str__(self) -> str:
        return " and ".join(f"the {key} {shown(value)}" for key, value in self.wanted)


class _Edge(Struct):
    kind: str
    start: _Endpoint
    end: _Endpoint
    properties: dict[str, Property]
    source: Source
    line: int


def holds_opengraph(source: Source) -> bool:
    """Return True for OpenGraph, and False for a query's row that has a column called `graph`."""
    with closing(source.chunks(0, 0)) as chunks:
        head = next(chunks, "")
    is_of_neo4j = re.search(r'"(labels|identity)"\s*:', head) and not _OWN_KEYS.search(head)
    return bool(_START.match(head)) and not is_of_neo4j


def read_opengraph(sources: Sequence[Source]) -> Iterator[Record]:
    graph = _Graph()
    for source in sources:
        stream = JsonStream(source, hint=_CUT_OFF)
        while stream.peek():
            graph.read_payload(stream, source)
        source.advance(1)
    relationships = graph.relationships()
    yield from graph.nodes.values()
    yield from relationships


class _Graph:
    def __init__(self) -> None:
        self.nodes: dict[str, NodeRecord] = {}
        self._edges: list[_Edge] = []
        self._indexes: dict[str, dict[object, list[NodeRecord]]] = {}
        self._found: dict[_Endpoint, NodeRecord] = {}
        self._stand_ins: dict[object, NodeRecord] = {}

    def read_payload(self, stream: JsonStream, source: Source) -> None:
        described: list[NodeRecord] = []
        source_kind = None
        for key in _members(stream, source):
            if key == "graph":
                described += self._read_graph(stream, source)
            elif isinstance(value := stream.take(), dict) and key == "metadata":
                source_kind = value.get("source_kind")
            elif key not in ("metadata", "$schema"):
                source.notice(f"ignored the key {shown(key)}, which is not part of OpenGraph.")
        if source_kind and isinstance(source_kind, str):
            for node in described:
                _add_labels(node, [source_kind])

    def relationships(self) -> list[RelationshipRecord]:
        """Join each edge to its ends. Edges of one kind between the same nodes are one."""
        merged: dict[tuple[str, str, str], RelationshipRecord] = {}
        for edge in self._edges:
            key = (edge.kind, self._node(edge.start, edge).id, self._node(edge.end, edge).id)
            origin = f"{edge.source.name}:{edge.line}"
            record = merged.setdefault(key, RelationshipRecord(*key, {}, origin))
            record.properties |= edge.properties
        if self._stand_ins:
            first = next(iter(self._stand_ins.values()))
            self._edges[0].source.notice(
                f"added {counted(len(self._stand_ins), 'node')} that edges refer to but no "
                f"OpenGraph file describes, the first for {first.origin}."
            )
        self.nodes |= {node.id: node for node in self._stand_ins.values()}
        return list(merged.values())

    def _read_graph(self, stream: JsonStream, source: Source) -> Iterator[NodeRecord]:
        for section in _members(stream, source):
            if section not in _KEYS:
                problem = f"'graph' has the key {shown(section)}, not 'nodes' or 'edges'"
                raise source.error(stream.line, problem, _SHAPE)
            for line, item in _items(stream):
                try:
                    _check_keys(item, section, source)
                    if section == "nodes":
                        yield self._add_node(item, f"{source.name}:{line}")
                    else:
                        self._edges.append(_edge(item, source, line))
                except BadValueError as error:
                    raise source.error(line, str(error), error.hint) from None

    def _add_node(self, item: dict[str, Any], origin: str) -> NodeRecord:
        objectid, kinds = _text(item, "id", "a node"), item.get("kinds")
        kinds = [kinds] if isinstance(kinds, str) else kinds  # As PowerShell writes a list of one.
        if not isinstance(kinds, list) or not all(type(kind) is str for kind in kinds):
            _wrong_shape("a node needs a list of strings as its 'kinds'")
        # The suffix keeps these ids apart from those of an export in the same import.
        id_ = f"{objectid} (OpenGraph)"
        node = self.nodes.setdefault(id_, NodeRecord(id_, (), {}, origin))
        node.properties |= {**_properties(item), _ID: objectid}
        _add_labels(node, kinds)
        return node

    def _node(self, endpoint: _Endpoint, edge: _Edge) -> NodeRecord:
        if endpoint not in self._found:
            fitting = self._fitting(endpoint)
            if len(fitting) > 1:
                problem = f"an end of this edge is ambiguous: {len(fitting)} nodes have {endpoint}"
                raise edge.source.error(edge.line, problem, "Give its 'kind', or match it by id.")
            node = fitting[0] if fitting else self._stand_in(endpoint, edge)
            if endpoint.kind and endpoint.kind not in node.labels:
                edge.source.notice(
                    f"an edge expects the kind {shown(endpoint.kind)} of a node that lacks it. "
                    "It was joined by its id."
                )
            self._found[endpoint] = node
        return self._found[endpoint]

    def _fitting(self, endpoint: _Endpoint) -> list[NodeRecord]:
        """Return the nodes that fit. Case counts only if some fit exactly."""
        key, value = endpoint.wanted[0]
        if key not in self._indexes:
            self._indexes[key] = defaultdict(list)
            for node in self.nodes.values():
                self._indexes[key][_folded(node.properties.get(key))].append(node)
        alike = [
            node
            for node in self._indexes[key].get(_folded(value), ())
            if (key == _ID or not endpoint.kind or endpoint.kind in node.labels)
            and all(_folded(node.properties.get(k)) == _folded(v) for k, v in endpoint.wanted)
        ]
        exact = [node for node in alike if all(node.properties[k] == v for k, v in endpoint.wanted)]
        return exact or alike

    def _stand_in(self, endpoint: _Endpoint, edge: _Edge) -> NodeRecord:
        """Return a node for an end that another collector describes, so that no edge is lost."""
        wanted: dict[str, Property] = dict(endpoint.wanted)
        identity = (endpoint.wanted, "" if _ID in wanted else endpoint.kind)
        origin = f"{edge.source.name}:{edge.line}"
        new = NodeRecord(f"{len(self._stand_ins)} (not in OpenGraph)", (), wanted, origin)
        node = self._stand_ins.setdefault(identity, new)
        _add_labels(node, [endpoint.kind] if endpoint.kind else [])
        return node


def _members(stream: JsonStream, source: Source) -> Iterator[str]:
    if stream.peek() != "{":
        raise source.error(stream.line, "OpenGraph needs an object here", _SHAPE)
    return stream.members()


def _items(stream: JsonStream) -> Iterator[tuple[int, Any]]:
    """Yield a list's items. PowerShell leaves nulls in a list, and writes a list of one bare."""
    for _ in stream.members() if stream.peek() == "[" else [None]:
        line = stream.line
        if (item := stream.take()) is not None:
            yield line, item


def _check_keys(item: Any, section: str, source: Source) -> None:
    if not isinstance(item, dict):
        _wrong_shape(f"each of the {section} must be an object")
    for key in sorted(item.keys() - _KEYS[section]):
        source.notice(f"ignored the key {shown(key)}; properties belong in 'properties'.")


def _edge(item: dict[str, Any], source: Source, line: int) -> _Edge:
    start, end = _endpoint(item, "start"), _endpoint(item, "end")
    return _Edge(_text(item, "kind", "an edge"), start, end, _properties(item), source, line)


def _endpoint(edge: dict[str, Any], side: str) -> _Endpoint:
    end = edge.get(side)
    if not isinstance(end, dict):
        _wrong_shape(f"an edge needs an object as its {side!r}")
    kind = _text(end, "kind", f"the {side}") if end.get("kind") else ""
    match_by = end.get("match_by") or "id"
    if match_by in ("id", "name"):
        key = _ID if match_by == "id" else "name"
        return _Endpoint(((key, _text(end, "value", f"the {side}")),), kind)
    if match_by != "property":
        _wrong_shape(f"'match_by' is {shown(match_by)}, not 'id', 'name' or 'property'")
    matchers = end.get("property_matchers")
    if not matchers or not isinstance(matchers, list) or not all(map(_is_matcher, matchers)):
        _wrong_shape("each of 'property_matchers' needs a key, the operator 'equals' and a value")
    values.check([each["value"] for each in matchers])
    return _Endpoint(tuple((each["key"], each["value"]) for each in matchers), kind)


def _is_matcher(matcher: Any) -> bool:
    match matcher:
        case {"key": str(), "value": str() | int() | float()}:
            return bool(matcher.get("operator", "equals") == "equals")
    return False


def _text(item: dict[str, Any], key: str, owner: str) -> str:
    if type(value := item.get(key)) not in (str, int) or value == "":
        _wrong_shape(f"{owner} needs a string as its {key!r}")
    return str(value)


def _properties(item: dict[str, Any]) -> dict[str, Property]:
    properties = item.get("properties") or {}
    if not isinstance(properties, dict):
        _wrong_shape("'properties' must be an object")
    values.check(properties)
    return {key: value for key, value in properties.items() if value is not None}


def _add_labels(node: NodeRecord, kinds: list[str]) -> None:
    node.labels = tuple(dict.fromkeys([*node.labels, *kinds]))


def _folded(value: Property) -> object:
    """Return a key under which text is equal whatever its case, and true is not 1."""
    if isinstance(value, str):
        return value.upper()
    return (value, isinstance(value, bool)) if isinstance(value, int | float) else None


def _wrong_shape(problem: str) -> NoReturn:
    raise BadValueError(problem, _SHAPE)
