"""Make tools of Python functions, from a package's `seizu.tools` entry point or a program."""

import asyncio
import inspect
import json
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from seizu_core.access.permissions import PERMISSIONS
from seizu_core.graph.rows import shrunk_row
from seizu_core.settings.secrets import redact
from seizu_core.store.diffs import diff_of_arguments
from seizu_core.tools.context import Edit, Output, ToolContext
from seizu_core.tools.custom import MARK, Declaration
from seizu_core.tools.names import checked_group_name, tool_name
from seizu_core.tools.registry import group_of
from seizu_core.tools.signature import checked_arguments, spec_of
from seizu_core.tools.tool import Json, Tool, ToolSource
from seizu_core.types.messages import parse_json
from seizu_core.util.errors import ToolError, UsageError
from seizu_core.util.masking import Masker
from seizu_core.util.text import shorten, valid_unicode

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT = "seizu.tools"
CUSTOM = "custom"


class LoadedPackage(Struct):
    tools: dict[str, Tool] = {}
    problems: list[str] = []
    """Each of these says why one tool, or the whole package, cannot be used."""


class PackageTools(ToolSource):
    """This supplies the tools of the Python packages that are installed beside Seizu."""

    def __init__(self, reserved_names: frozenset[str]) -> None:
        self._reserved_names = reserved_names

    def find(self, name: str) -> Tool | None:
        if (group := group_of(name)) not in installed_groups():
            return None
        return load_package(group, self._reserved_names).tools.get(name)

    def listed(self) -> Iterable[Tool]:
        packages = (load_package(group, self._reserved_names) for group in installed_groups())
        return (tool for package in packages for tool in package.tools.values())


@cache
def installed_groups() -> "dict[str, EntryPoint]":
    """Return the entry point of each package that adds tools, by the name of its group."""
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINT)}


@cache
def load_package(group: str, reserved_names: frozenset[str]) -> LoadedPackage:
    """Load a package's tools. If it is broken, the result has its problems and no tools."""
    found = LoadedPackage()
    try:
        checked_group_name(group, reserved_names)
        for function in installed_groups()[group].load():
            tool = _as_tool(tool_name(group, function.__name__), function)
            found.tools[tool.spec.name] = tool
            if not tool.is_declared:
                cause = "does not declare an effect and a permission that Seizu knows"
                found.problems.append(f"{tool.spec.name} is hidden, because it {cause}.")
    except UsageError as error:
        return LoadedPackage(problems=[f"The tools of {group} did not load. {error.message}"])
    except Exception as error:
        return LoadedPackage(problems=[f"The tools of {group} did not load: {_cause(error)}"])
    return found


def custom_tools(functions: Iterable[Callable[..., Any]]) -> dict[str, Tool]:
    """Make tools of the functions given to `connect`, and raise UsageError for a faulty one."""
    tools: dict[str, Tool] = {}
    for function in functions:
        name = getattr(function, "__name__", repr(function))
        if not hasattr(function, MARK):
            raise UsageError(f"{name} is not marked as a tool.", hint="Decorate it with @tool.")
        try:
            tool = _as_tool(tool_name(CUSTOM, name), function)
        except (TypeError, NameError) as error:
            raise UsageError(f"{name} cannot be a tool: {error}.") from None
        if not tool.is_declared:
            raise UsageError(
                f"{name} declares an effect or a permission that Seizu does not know.",
                hint='Try @tool(effect="read", permission="tools:call").',
            )
        if tools.setdefault(tool.spec.name, tool) is not tool:
            raise UsageError(f"Two tools are named {name}.", hint="Rename one.")
    return tools


def _as_tool(name: str, function: Callable[..., Any]) -> Tool:
    spec, declared = spec_of(name, function), getattr(function, MARK, None)

    async def run(context: ToolContext, arguments: Json) -> Output | Edit:
        given = checked_arguments(spec, arguments)

        async def result() -> Json:
            value = context.masker().mask(await _called(name, function, given))
            return {"result": shrunk_row([value], context.text_chars)[0]}

        if declared and declared.effect == "read":
            return Output(detail=await result(), kind="external")
        return Edit(f"Call {name}", more_diff=diff_of_arguments(name, given), effect=result)

    if not isinstance(declared, Declaration) or declared.permission not in PERMISSIONS:
        return Tool(spec, run)
    return Tool(spec, run, (declared.permission,), declared.effect)


async def _called(name: str, function: Callable[..., Any], arguments: Json) -> Any:
    try:
        # In a thread, so that one that blocks cannot freeze the turn.
        value = await asyncio.to_thread(function, **arguments)
        value = await value if inspect.isawaitable(value) else value
    except Exception as error:
        raise ToolError(f"{name} failed: {_cause(error)}") from None
    try:
        return parse_json(json.dumps(value, default=str))
    except (TypeError, ValueError, RecursionError):  # It did run, so this is no failure.
        return _as_text(value)


def _as_text(value: object) -> str:
    try:
        return valid_unicode(repr(value))
    except RecursionError:
        return "<cut: the result is too deeply nested to show>"


def _cause(error: Exception) -> str:
    return shorten(Masker().mask(redact(f"{type(error).__name__}: {error}")), 300)
