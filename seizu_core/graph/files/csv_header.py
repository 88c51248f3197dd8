"""Read the cells of a CSV header, in APOC's notation and in neo4j-admin's."""

import re
from functools import partial

from msgspec import Struct

from seizu_core.graph.files import values
from seizu_core.graph.files.values import BadValueError, Parser, shown
from seizu_core.types.graph_records import Property

HEADER_HINT = (
    "A header needs _id and _labels, or _start, _end and _type (APOC); "
    "or :ID and :LABEL, or :START_ID, :END_ID and :TYPE (neo4j-admin)."
)

_APOC_ROLES = {
    "_id": "id",
    "_labels": "label",
    "_start": "start_id",
    "_end": "end_id",
    "_type": "type",
}
_ROLES = set(_APOC_ROLES.values())
_TYPED = re.compile(
    r"(?P<name>.*?):\s*+(?P<type>\w++)\s*+(?P<array>\[\])?\s*+(\((?P<group>[^()]*)\))?"
    r"\s*+(\{(?P<options>[^{}]{0,500})\})?\s*+(?P<late_array>\[\])?"
)
_OPTION = re.compile(r"""([\w-]+)['"]?\s*:\s*['"]?([^,'"]*)""")


class Column(Struct):
    index: int
    name: str
    """The column fills the property of this name, if it has one."""
    type: str = ""
    is_array: bool = False
    group: str = ""
    options: dict[str, str] = {}


class Header(Struct):
    cells: list[str]
    is_apoc: bool
    uses_types: bool
    """APOC wrote the types itself, and so marked the key columns too."""
    keys: dict[str, list[Column]] = {}
    """These columns give a row its id, labels, ends and type, under neo4j-admin's names."""
    properties: dict[int, tuple[str, Parser | None]] = {}
    """Each property column has a name, and a parser unless it is untyped."""
    unnamed: list[int] = []


def is_header(cells: list[str], *, surely: bool) -> bool:
    """Return True for a header. With `surely`, a lone cell such as `user:id` is not one."""
    columns = [_split(index, cell) for index, cell in enumerate(cells)]
    found = [c for c in columns if c.type in _ROLES or c.name.lower() in _APOC_ROLES]
    if not surely:
        return bool(found)
    marks = {c.type if c.type in _ROLES else c.name for c in found}
    return len(marks) > 1 or any(":ID" in cells[column.index] for column in found)


def parse_header(cells: list[str]) -> Header:
    cells = [cell.strip() for cell in cells]
    while not cells[-1]:
        cells.pop()
    columns = [_split(index, cell) for index, cell in enumerate(cells)]
    names = {column.name.lower() for column in columns}
    is_admin = any(c.type in _ROLES and c.name.lower() not in _APOC_ROLES for c in columns)
    is_apoc = "_labels" in names or {"_start", "_end"} <= names or not (is_admin or ":" in cells[0])
    uses_types = is_apoc and any(c.type and c.name.lower() in _APOC_ROLES for c in columns)
    header = Header(cells, is_apoc, uses_types)
    for column in columns:
        _add(header, column)
    _check_keys(header)
    _check_duplicates(header)
    return header


def _split(index: int, cell: str) -> Column:
    typed = _TYPED.fullmatch(cell.strip())
    if not typed:
        return Column(index, cell.strip())
    options = {key.lower(): text.strip() for key, text in _OPTION.findall(typed["options"] or "")}
    is_array = bool(typed["array"] or typed["late_array"])
    group = (typed["group"] or "").strip()
    return Column(index, typed["name"].strip(), typed["type"].lower(), is_array, group, options)


def _add(header: Header, column: Column) -> None:
    cell = header.cells[column.index]
    role = _APOC_ROLES.get(column.name.lower()) if header.is_apoc else column.type
    if role in _ROLES:
        header.keys.setdefault(role, []).append(column)
        if role == "id" and column.name and not header.is_apoc:
            parser = values.PARSERS.get(column.options.get("id-type", "").lower(), str.strip)
            header.properties[column.index] = (column.name, parser)
    elif not cell:
        header.unnamed.append(column.index)
    elif column.name and (column.type in values.PARSERS or column.type == "vector"):
        header.properties[column.index] = (column.name, _parser(column, header))
    elif column.type == "ignore":
        pass
    elif header.is_apoc or not column.type:
        # APOC does not escape names, and tags have names such as aws:cloudformation:stack.
        header.properties[column.index] = (cell, None)
    else:
        hint = f"Write name:type, with one of these types: {', '.join(values.PARSERS)}."
        raise BadValueError(f"the column {shown(cell)} has no name or an unknown type", hint)


def _parser(column: Column, header: Header) -> Parser:
    if column.type == "vector":
        return partial(_list, values.decimal)
    parse = values.PARSERS[column.type]
    if column.type == "int" and header.uses_types:
        # Some versions of APOC call every number an int.
        parse = values.number
    if column.type == "datetime" and "timezone" in column.options:
        parse = partial(values.moment, default_zone=values.time_zone(column.options["timezone"]))
    if column.type == "point" and "crs" in column.options:
        parse = partial(values.point, default_system=column.options["crs"])
    if column.is_array:
        return partial(_list, parse)
    if header.is_apoc and parse is not str:
        # APOC names a list's column after the type of its items.
        return lambda text: _list(parse, text) if text.startswith("[") else parse(text)
    return parse


def _list(parse: Parser, text: str) -> Property:
    items = values.json_list(text)
    return [parse(str(item)) for item in (text.split(";") if items is None else items)]


def _check_keys(header: Header) -> None:
    roles = header.keys.keys()
    needed = {"start_id", "end_id", "type"} if roles & {"start_id", "end_id"} else {"id"}
    if header.is_apoc and "id" in roles:
        needed.add("label")
    for apoc_name, role in _APOC_ROLES.items():
        name = apoc_name if header.is_apoc else f":{role.upper()}"
        if role in needed and role not in roles:
            raise BadValueError(f"the header has no {name} column", HEADER_HINT)
        if len(header.keys.get(role, ())) > 1 and (header.is_apoc or role == "type"):
            raise BadValueError(f"the column {name} appears twice", "Remove or rename one.")


def _check_duplicates(header: Header) -> None:
    # APOC lists the nodes' properties, then _start, then the relationships' properties.
    has_both = header.is_apoc and {"id", "start_id"} <= header.keys.keys()
    divide = header.keys["start_id"][0].index if has_both else 0
    seen = set()
    for index, (name, _) in header.properties.items():
        if (name, index >= divide) in seen:
            raise BadValueError(f"the column {shown(name)} appears twice", "Remove or rename one.")
        seen.add((name, index >= divide))
