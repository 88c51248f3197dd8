"""This module merges the paths in a result into a tree where they start alike."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from seizu_core.evidence.cells import is_path, path_steps


class PathBranch(Struct):
    children: dict[str, "PathBranch"] = {}
    rows: list[int] = []
    """The paths of these rows, counted from 1, end here."""


def path_tree(rows: Sequence[Sequence[Any]]) -> PathBranch:
    root = PathBranch()
    for number, row in enumerate(rows, start=1):
        for path in _paths(list(row)):
            branch = root
            for step in path_steps(path):
                branch = branch.children.setdefault(step, PathBranch())
            if number not in branch.rows:
                branch.rows.append(number)
    return root


def tree_lines(branch: PathBranch, indent: str | None = None) -> Iterator[str]:
    for index, (step, child) in enumerate(branch.children.items(), start=1):
        last = index == len(branch.children)
        twig = "" if indent is None else indent + ("└─ " if last else "├─ ")
        ending = f"  row {', '.join(map(str, child.rows))}" if child.rows else ""
        yield twig + " ".join(step.split()) + ending
        yield from tree_lines(child, "" if indent is None else indent + ("   " if last else "│  "))


def _paths(value: Any) -> Iterator[dict[str, Any]]:
    if is_path(value):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item)
