"""A Python package declares its tools with this public decorator, which imports nothing heavy."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from msgspec import Struct

F = TypeVar("F", bound=Callable[..., Any])
MARK = "__seizu_tool__"


class Declaration(Struct, frozen=True):
    effect: Literal["read", "change"]
    permission: str


def tool(*, effect: Literal["read", "change"], permission: str) -> Callable[[F], F]:
    """Mark a function as a tool. Its docstring and typed parameters describe it to the model.

    A `change` is called only once the user has approved its exact arguments.
    """

    def mark(function: F) -> F:
        setattr(function, MARK, Declaration(effect, permission))
        return function

    return mark
