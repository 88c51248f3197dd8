"""This module finds the best routes through a graph of steps, and the steps that they need."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from seizu_core.analysis.bulk import grouped
from seizu_core.analysis.iam.truth import MAYBE, UNKNOWN, YES, Truth
from seizu_core.util.caching import cached

Edge: TypeAlias = tuple[Truth, int]
"""An edge says how sure a step is, and what it costs."""
Edges: TypeAlias = Mapping[str, Mapping[str, Edge]]


def reversed_edges(edges: Edges) -> dict[str, dict[str, Edge]]:
    found: defaultdict[str, dict[str, Edge]] = defaultdict(dict)
    for start, ends in edges.items():
        for end, edge in ends.items():
            found[end][start] = edge
    return dict(found)


class Routes:
    """This finds the best route from a root to each node: the surest, and then the cheapest."""

    def __init__(self, roots: Iterable[str], edges: Edges) -> None:
        self._roots = sorted(roots)
        self._edges = edges
        self._trees = {floor: self._tree(floor) for floor in (YES, MAYBE, UNKNOWN)}
        self._widest = self._trees[UNKNOWN]

    def reaches(self, node: str) -> bool:
        return node in self._widest

    def surely_reaches(self, node: str) -> bool:
        return node in self._trees[YES]

    def back_from(self, node: str, floor: Truth = YES) -> list[str]:
        """Return the nodes from this one to a root. Steps as sure as `floor` count as certain."""
        tree = next(t for level, t in self._trees.items() if level <= floor and node in t)
        route = [node]
        while (parent := tree[route[-1]]) is not None:
            route.append(parent)
        return route

    def lost_without(self, start: str, end: str) -> set[str]:
        """Return the nodes that no route reaches once this edge is gone."""
        if self._widest.get(end) != start:
            return set()
        below, pending = set(), [end]
        while pending:
            below.add(node := pending.pop())
            pending += self._children.get(node, ())
        pending = [
            node
            for node in below
            if any(
                other not in below and other in self._widest and (other, node) != (start, end)
                for other in self._into[node]
            )
        ]
        below.difference_update(pending)
        while pending and below:
            regained = below.intersection(self._edges.get(pending.pop(), ()))
            below -= regained
            pending += regained
        return below

    @cached
    def _into(self) -> Edges:
        return reversed_edges(self._edges)

    @cached
    def _children(self) -> Mapping[str | None, list[str]]:
        return grouped((parent, node) for node, parent in self._widest.items())

    def _tree(self, floor: Truth) -> dict[str, str | None]:
        parents: dict[str, str | None] = dict.fromkeys(self._roots)
        costs = dict.fromkeys(self._roots, 0)
        queue = [(0, root) for root in self._roots]
        while queue:
            cost, node = heapq.heappop(queue)
            if cost > costs[node]:
                continue
            for other, (truth, price) in self._edges.get(node, {}).items():
                if truth >= floor and (other not in costs or cost + price < costs[other]):
                    costs[other], parents[other] = cost + price, node
                    heapq.heappush(queue, (cost + price, other))
        return parents
