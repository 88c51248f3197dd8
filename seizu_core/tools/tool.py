"""Define what a tool is, and the groups and sources that tools come from."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    overload,
)

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.models.port import ToolSpec
from seizu_core.tools.context import Edit, Output, ToolContext
from seizu_core.tools.signature import checked_arguments, spec_of
from seizu_core.types.results import Evidence
from seizu_core.types.tool_requests import ToolRequest
from seizu_core.util.errors import SeizuError

if TYPE_CHECKING:
    from seizu_core.util.yaml_file import YamlFile

Effect: TypeAlias = Literal["read", "change"]
Json: TypeAlias = dict[str, Any]
JsonLists: TypeAlias = dict[str, list[Json]]
"""A tool that lists things returns each list under a name, as in `{"users": [...]}`."""

P = ParamSpec("P")
Returned = TypeVar("Returned")
Result = TypeVar("Result")
Rows = TypeVar("Rows", bound=Output | Awaitable[Output])


class Tool(Struct, frozen=True):
    spec: ToolSpec
    run: Callable[[ToolContext, Json], Awaitable[Output | Edit | Json]]
    """This takes the arguments as they were given, and checks them itself."""
    permissions: tuple[str, ...] = ()
    effect: Effect | None = None
    in_chat: bool = True
    """If this is False, only the user's own commands may call the tool."""
    needs_graph: bool = False
    agent_permission: str = "chat:tools:call"
    """The user needs this permission too, for the agent to call the tool on their behalf."""
    gives_instructions: bool = False
    """Its result is part of the prompt, and is traced only if prompts are."""
    may_ask_for_input: bool = False
    """It may raise InputNeededError, which pauses the turn until the user answers."""
    runs_alone: bool = False
    """Like a change, it waits for the reply's earlier calls, and the later ones wait for it."""
    exists: Callable[[ToolContext], bool] = lambda _: True
    """If this returns False, the tool is hidden, as when it is switched off."""
    is_useful: Callable[[ToolContext], bool] = lambda _: True
    """If this returns False, the tool is not offered, but it can still be called."""

    @property
    def is_declared(self) -> bool:
        return bool(self.permissions) and self.effect in ("read", "change")


class ToolSource(ABC):
    """This supplies tools that are known only at run time, such as those that users define."""

    @abstractmethod
    def find(self, name: str) -> Tool | None: ...

    def listed(self) -> Iterable[Tool]:
        """Return the tools to offer to a caller who has not named them."""
        return ()

    async def discover(self, names: Iterable[str]) -> None:
        """Look up these names, if that takes more time than `find` has."""
        return

    def may_have(self, name: str) -> bool:
        """Return True if only `discover` can tell whether the tool exists."""
        return False

    def failure_behind(self, name: str) -> SeizuError | None:
        """Return the error that kept `discover` from finding the tool, if there was one."""
        return None


class ToolFunction(Generic[P, Returned, Result]):
    """A declared tool becomes this. Calling it runs nothing, but builds a request for a client.

    `function` is the tool's own code. It does not pass the gate, so only other tools may call it.
    """

    def __init__(self, name: str, function: Callable[Concatenate[ToolContext, P], Returned]):
        self.name = name
        self.function = function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> ToolRequest[Result]:
        _context, *names = inspect.signature(self.function).parameters
        return ToolRequest(self.name, dict(zip(names, args, strict=False)) | kwargs)


class ReadDecorator(Protocol):
    """The gate turns an Output into evidence, and passes any other result on as it is."""

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, function: Callable[Concatenate[ToolContext, P], Rows]
    ) -> ToolFunction[P, Rows, Evidence]: ...

    @overload
    def __call__(
        self, function: Callable[Concatenate[ToolContext, P], Awaitable[Result]]
    ) -> ToolFunction[P, Awaitable[Result], Result]: ...

    @overload
    def __call__(
        self, function: Callable[Concatenate[ToolContext, P], Result]
    ) -> ToolFunction[P, Result, Result]: ...


class ChangeDecorator(Protocol):
    """The gate saves the Edit, and adds `changed`, `summary` and `warnings` to its result."""

    def __call__(
        self, function: Callable[Concatenate[ToolContext, P], Returned]
    ) -> ToolFunction[P, Returned, dict[str, Any]]: ...


class ToolGroup:
    """This collects the tools named `<group>__<function>`. Each takes the context first."""

    check_file: Callable[[ToolContext, "YamlFile"], Json]
    """If plugins may carry the group's definitions, this checks one file and returns its data."""

    def __init__(self, name: str, **traits: Any) -> None:
        """Start an empty group. `traits` are fields of Tool that all its tools have."""
        self.name = name
        self._traits = traits
        self.tools: dict[str, Tool] = {}

    def read(self, *permissions: str, **traits: Any) -> ReadDecorator:
        return lambda function: self._add(function, permissions, "read", traits)

    def change(self, *permissions: str, **traits: Any) -> ChangeDecorator:
        """Declare a tool that changes something. It returns an Edit, and saves nothing itself."""
        return lambda function: self._add(function, permissions, "change", traits)

    def _add(
        self,
        function: Callable[..., Any],
        permissions: tuple[str, ...],
        effect: Effect,
        traits: Json,
    ) -> Any:
        spec = spec_of(f"{self.name}__{function.__name__.strip('_')}", function, skip=1)

        async def run(context: ToolContext, arguments: Json) -> Any:
            given = checked_arguments(spec, arguments)
            result = function(replace(context, arguments=given), **given)
            return await result if inspect.isawaitable(result) else result

        self.tools[spec.name] = Tool(spec, run, permissions, effect, **self._traits, **traits)
        return ToolFunction(spec.name, function)
