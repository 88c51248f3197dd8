"""The registry knows which tools exist, and a Toolbox which of them one caller may use."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module

from msgspec import Struct

from seizu_core.tools.context import ToolContext
from seizu_core.tools.tool import Tool, ToolGroup, ToolSource
from seizu_core.util.errors import UsageError
from seizu_core.util.text import shorten, spelling_hint


def group_of(name: str) -> str:
    return name.partition("__")[0]


class ToolRegistry(Struct, frozen=True):
    """This holds all the tools of one process. `agent/tool_groups.py` fills it in."""

    modules: Mapping[str, str]
    """For each built-in group, this names the module that defines it as `GROUP`."""
    answering_groups: Collection[str]
    """These built-in groups serve to answer a question, and not to manage Seizu."""
    reserved_names: frozenset[str]
    """No toolset or package may take one of these as the name of its group."""
    sources: Callable[["Toolbox"], Sequence[ToolSource]]
    """This returns the sources of the tools that are not built in, for one caller."""
    custom: Mapping[str, Tool] = {}
    """These are the tools that a program gave to `connect`."""

    def group(self, name: str) -> ToolGroup:
        """Return a built-in group. Its module is imported only now, to keep start-up quick."""
        group: ToolGroup = import_module(self.modules[name]).GROUP
        return group

    def built_in_tools(self) -> Iterator[Tool]:
        return (tool for name in self.modules for tool in self.group(name).tools.values())


def registry_of(context: ToolContext) -> ToolRegistry:
    return context.services.provided(ToolRegistry)


class Toolbox:
    """This gives the registry's tools as one caller sees them."""

    def __init__(self, context: ToolContext, *, for_agent: bool = False) -> None:
        """In a conversation the caller is the agent, unless the user wrote the call."""
        self.context = context
        self.registry = registry_of(context)
        self.for_agent = for_agent or bool(
            context.conversation and not context.conversation.by_user
        )

    @cached_property
    def _sources(self) -> Sequence[ToolSource]:
        return self.registry.sources(self)

    def find(self, name: str) -> Tool | None:
        """Return the tool, whatever the caller's permissions, or None if it is absent or hidden."""
        if (group := group_of(name)) in self.registry.modules:
            tool = self.registry.group(group).tools.get(name)
        else:
            found = (source.find(name) for source in self._sources)
            tool = self.registry.custom.get(name) or next(filter(None, found), None)
        if tool is None or not tool.is_declared or not tool.exists(self.context):
            return None
        conversation = self.context.conversation
        is_for_model = self.for_agent and (conversation is None or conversation.has_model)
        return tool if tool.in_chat or not is_for_model else None

    def get(self, name: str) -> Tool:
        """Return the tool, or raise an error that says why there is none."""
        if tool := self.find(name):
            return tool
        for source in self._sources:
            if failure := source.failure_behind(name):
                raise failure
        near = spelling_hint(name, (tool.spec.name for tool in self.offered()))
        raise UsageError(f"There is no tool {shorten(name, 80)!r}.", hint=near)

    async def discover(self, names: Iterable[str]) -> None:
        """Have the sources look up these names, so that `find` knows those that exist."""
        if wanted := [name for name in names if group_of(name) not in self.registry.modules]:
            for source in self._sources:
                await source.discover(wanted)

    def may_have(self, name: str) -> bool:
        """Return True if only `discover` can tell whether the tool exists."""
        return any(source.may_have(name) for source in self._sources)

    def needs(self, tool: Tool) -> set[str]:
        """Return the permissions that the caller needs. The agent needs one more than its user."""
        return {*tool.permissions, tool.agent_permission} if self.for_agent else {*tool.permissions}

    def offer(self, name: str) -> Tool | None:
        """Return the tool if the caller may use it, and has something to use it on."""
        tool = self.find(name)
        if tool is None or not tool.is_useful(self.context):
            return None
        return tool if self.context.actor.can(*self.needs(tool)) else None

    def offered(self) -> list[Tool]:
        """Return the tools to offer, leaving out those that their source does not list."""
        tools = [*self.registry.built_in_tools(), *self.registry.custom.values()]
        tools += (tool for source in self._sources for tool in source.listed())
        return [tool for tool in tools if self.offer(tool.spec.name)]

    def lacking(self, names: Iterable[str]) -> list[str]:
        """Return those of the names that are certainly not on offer."""
        return [name for name in names if not self.offer(name) and not self.may_have(name)]
