"""Monty hands over a last line's value whole, however large. We want only its text, and cut."""

import ast
import warnings

_NAME = "<sandboxed>"
# Python warns of "\d" on Seizu's own terminal, and catch_warnings() is not safe in a thread.
warnings.filterwarnings("ignore", module=_NAME)


def showing_last_value(source: str, limit: int) -> str:
    """The same program, on the same lines, whose value is None or a text of bounded length."""
    lines = source.encode().rstrip().splitlines(keepends=True)
    # Monty knows newer syntax than this Python may, so the last line is also tried alone.
    for start in (0, len(lines) - 1):
        if (body := _parsed(b"".join(lines[start:]))) is not None:
            break
    if not body or not isinstance(last := body[-1], ast.Expr):
        return f"{source}\n\npass"
    row, column = start + last.lineno - 1, last.col_offset
    lines[row] = lines[row][:column] + b"_ = " + lines[row][column:]
    # One character past the limit, so that a cut is noticed.
    return f"{b''.join(lines).decode()}\nNone if _ is None else f'{{_!r}}'[:{limit + 1}]"


def _parsed(source: bytes) -> list[ast.stmt] | None:
    try:
        return ast.parse(source.decode(), _NAME).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
