"""Parse a toolset's YAML, and check each of its tools before it is saved."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeAlias

from pydantic import ConfigDict, ValidationError

from seizu_core.analysis.saved_queries.signatures import ANALYSES, COLUMN_ANALYSES, type_of
from seizu_core.graph.cypher.guard import Guard
from seizu_core.graph.cypher.lexer import parameters_of
from seizu_core.queries.saved_query import SavedQuery, analysis_arguments
from seizu_core.tools.names import checked_group_name, tool_name
from seizu_core.types.frozen import Frozen
from seizu_core.util.errors import InputFileError, QueryRefusedError, UsageError
from seizu_core.util.heavy_work import threaded
from seizu_core.util.text import compact_json, shorten, spelling_hint
from seizu_core.util.validation import describe_problem, main_problem

Place: TypeAlias = Callable[[Sequence[str | int]], str]
MAX_TOOLS = 5000  # Limit (plugins): A toolset with over {} tools is refused.
# Limit (plugins): A tool with over {} characters besides its Cypher is refused.
MAX_WORDING_CHARS = 20_000


class _File(Frozen):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    toolset_id: str
    name: str = ""
    description: str = ""
    enabled: bool = True
    tools: list[dict[str, Any]]


class Toolset(NamedTuple):
    id: str
    body: dict[str, Any]
    """This holds its name, its description and whether it is enabled."""
    tools: dict[str, dict[str, Any]]
    """This holds each tool's body by its full name."""

    def as_data(self) -> dict[str, Any]:
        tools = [{"tool_id": id_.partition("__")[2], **body} for id_, body in self.tools.items()]
        return {"toolset_id": self.id, **self.body, "tools": tools}


def trusted_toolset(data: dict[str, Any]) -> Toolset:
    """Read, without checks, a toolset that ships with Seizu or was checked when installed."""
    id_, tools = data["toolset_id"], {}
    for tool in data["tools"]:
        tools[f"{id_}__{tool['tool_id']}"] = {k: v for k, v in tool.items() if k != "tool_id"}
    return Toolset(id_, {k: v for k, v in data.items() if k not in ("toolset_id", "tools")}, tools)


@threaded
def parse_toolset(
    data: object, guard: Guard, reserved: Collection[str], place: Place = lambda _: "The toolset"
) -> Toolset:
    """Check a toolset's data. Its id must not be `reserved`, and `place` locates each error."""
    at: list[str | int] = []
    try:
        if not isinstance(data, dict):
            raise UsageError("It needs a toolset_id and a list of tools.")
        file = _validated(_File, data)
        id_, tools = checked_group_name(file.toolset_id, reserved), {}
        if len(file.tools) > MAX_TOOLS:
            raise UsageError(f"It has over {MAX_TOOLS:,} tools.", hint="Split it.")
        for index, tool in enumerate(file.tools):
            at, fields = ["tools", index], dict(tool)
            if "tool_id" not in fields:
                raise UsageError("Every tool needs a tool_id.")
            if (name := tool_name(id_, str(fields.pop("tool_id")))) in tools:
                raise UsageError(f"{name} is defined twice.")
            tools[name] = checked_tool(name, fields, guard)
    except UsageError as error:
        raise InputFileError(f"{place(at)}: {error.message}", hint=error.hint) from None
    return Toolset(id_, toolset_body(file.name or id_, file.description, file.enabled), tools)


def toolset_body(name: str, description: str, enabled: bool) -> dict[str, Any]:
    return {"name": name, "description": description} | ({} if enabled else {"enabled": False})


def checked_tool(name: str, fields: dict[str, Any], guard: Guard) -> dict[str, Any]:
    """Check a saved query's fields, and return the body to save."""
    title = name.partition("__")[2].replace("_", " ").capitalize()
    query: SavedQuery = _validated(
        SavedQuery, {**fields, "name": fields.get("name") or title, "id": name}, f"In {name}, "
    )
    if query.analysis and query.analysis not in COLUMN_ANALYSES:
        _check_analysis(query)
    else:
        _check_cypher(query, guard)
    declared = [parameter.name for parameter in query.parameters]
    if len(set(declared)) < len(declared):
        raise UsageError(f"{name} declares a parameter twice.")
    if query.rule:
        _check_rule(query)
    if not query.description.strip():
        raise UsageError(f"{name} needs a description.", hint="It is how the tool is found.")
    body = query.model_dump(exclude={"id"}, exclude_defaults=True)
    if len(compact_json(body | {"cypher": ""})) > MAX_WORDING_CHARS:
        raise UsageError(f"{name} has over {MAX_WORDING_CHARS:,} characters besides its Cypher.")
    return body


def _check_rule(query: SavedQuery) -> None:
    from seizu_core.queries.rule_fields import RuleFields

    rule: RuleFields = _validated(RuleFields, query.rule, f"In the rule of {query.id}, ")
    if not rule.resource:
        raise UsageError(
            f"In the rule of {query.id}, resource: it is missing.",
            hint="Name the column that holds the resource's id or name.",
        )
    query.bind(rule.params)


def _check_cypher(query: SavedQuery, guard: Guard) -> None:
    name, scope = query.id, query.examines
    if not query.cypher.strip():
        raise UsageError(f"In {name}, cypher: it is missing.", hint="Give Cypher or an analysis.")
    if query.arguments:
        raise UsageError(f"{name} has arguments, which its Cypher cannot take.")
    if query.analysis and not scope:
        raise UsageError(f"{name} needs `examines` beside the analysis {query.analysis}.")
    if scope and not scope.label and not all(gap.label for gap in scope.gaps):
        raise UsageError(f"In {name}, a gap needs a label, since `examines` has none.")
    counts = [scope.cypher(gap, by_account=False) for gap in (None, *scope.gaps)] if scope else []
    try:
        for cypher in (query.cypher, *counts):
            guard.check(cypher)
    except QueryRefusedError as refusal:
        raise UsageError(f"{name} was not saved. {refusal.message}", hint=refusal.hint) from None
    used = set(parameters_of(query.cypher))
    declared = {parameter.name for parameter in query.parameters}
    for missing in sorted(used.union(*map(parameters_of, counts)) - declared):
        raise UsageError(f"{name} uses ${missing}, which it does not declare as a parameter.")
    # A parameter that is accepted and ignored would answer another question than the one asked.
    for idle in sorted(declared - used):
        raise UsageError(f"{name} declares the parameter {idle}, but its Cypher has no ${idle}.")


def _check_analysis(query: SavedQuery) -> None:
    name, analysis = query.id, ANALYSES.get(query.analysis)
    if analysis is None:
        known = sorted([*ANALYSES, *COLUMN_ANALYSES])
        raise UsageError(
            f"In {name}, there is no analysis {shorten(query.analysis, 60)!r}.",
            hint=spelling_hint(query.analysis, known) or f"They are {', '.join(known)}.",
        )
    if query.cypher or query.examines:
        raise UsageError(
            f"{name} is answered by the analysis {query.analysis}, and so takes no Cypher.",
            hint="Remove either `analysis`, or `cypher` and `examines`.",
        )
    takes = [*analysis.required, *analysis.optional]
    for given in (*query.arguments, *(parameter.name for parameter in query.parameters)):
        if given not in takes:
            raise UsageError(
                f"In {name}, the analysis {query.analysis} does not take {shorten(given, 40)}.",
                hint=f"It takes {', '.join(takes) or 'nothing'}.",
            )
    analysis_arguments(query.arguments)
    for parameter in query.parameters:
        if parameter.type != type_of(parameter.name) or parameter.name in query.arguments:
            raise UsageError(
                f"In {name}, {parameter.name} must be given once, "
                f"and be of type {type_of(parameter.name)}."
            )
    always = [p.name for p in query.parameters if p.required or p.default is not None]
    for missing in sorted(set(analysis.required) - {*always, *query.arguments}):
        raise UsageError(f"In {name}, the analysis {query.analysis} needs a value for {missing}.")


def _validated(model: type[Frozen], data: dict[str, Any], prefix: str = "") -> Any:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = main_problem(error)
        unknown, where = first["type"] == "extra_forbidden", ".".join(map(str, first["loc"]))
        cause = "it is not a field" if unknown else describe_problem(first["msg"])
        near = spelling_hint(where, model.model_fields) if unknown else ""
        raise UsageError(f"{prefix}{shorten(where, 80)}: {cause}.", hint=near) from None
