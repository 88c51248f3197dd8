"""A ToolRequest is a call of a tool that has been written down, and has not run yet."""

from typing import Any, Generic, TypeVar

from msgspec import Struct

T_co = TypeVar("T_co", covariant=True)


class ToolRequest(Struct, Generic[T_co], frozen=True):
    """This holds a tool's name and arguments. Its type parameter is what running it returns."""

    name: str
    arguments: dict[str, Any]
