"""Puts a network's nodes in ranks, so that its paths run one way and nothing overlaps.

Nodes take the even ranks. A link has a stop on each rank that it crosses, and its type is written
at the first, so a label gets room as a node does.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

from seizu_core.reports.view import Link, Network

_SWEEPS = 3


@dataclass(eq=False)
class Stop:
    rank: int
    node: int | None = None
    label: str = ""
    across: float = 0.0
    """The position of its centre within the rank."""
    before: list["Stop"] = field(default_factory=list, repr=False)
    after: list["Stop"] = field(default_factory=list, repr=False)


class Layout:
    """It holds only the nodes that have a link."""

    def __init__(self, network: Network) -> None:
        ends = _without_cycles(network.links)
        nodes = {node: Stop(2 * depth, node) for node, depth in sorted(_depths(ends).items())}
        self.routes: list[list[Stop]] = []
        """For each link, its stops in the direction of its arrow."""
        stops = list(nodes.values())
        for link, (first, last) in zip(network.links, ends, strict=True):
            top, bottom = nodes[first], nodes[last]
            between = [Stop(top.rank + 1, label=link.type)]
            between += [Stop(rank) for rank in range(top.rank + 2, bottom.rank)]
            route = [top, *between, bottom]
            for earlier, later in pairwise(route[:-1] if top is bottom else route):
                earlier.after.append(later)
                later.before.append(earlier)
            stops += between
            self.routes.append(route if (first == link.start) == link.forward else route[::-1])
        self.ranks: list[list[Stop]] = [[] for _ in range(max(s.rank for s in stops) + 1)]
        for stop in stops:
            self.ranks[stop.rank].append(stop)

    def spread(self, size: Callable[[Stop], float]) -> float:
        """Sets each stop near its neighbours, from zero on. Returns the breadth of it all."""
        for rank in self.ranks:
            _settle(rank, dict.fromkeys(rank, 0.0), size)
        for sweep in range(2 * _SWEEPS + 1):
            is_back = sweep % 2
            for rank in self.ranks[-2::-1] if is_back else self.ranks[1:]:
                wanted = {
                    stop: fmean(
                        s.across for s in (stop.after if is_back else stop.before) or [stop]
                    )
                    for stop in rank
                }
                _settle(rank, wanted, size)
        stops = [stop for rank in self.ranks for stop in rank]
        low = min(stop.across - size(stop) / 2 for stop in stops)
        for stop in stops:
            stop.across -= low
        return max(stop.across + size(stop) / 2 for stop in stops)


def _without_cycles(links: list[Link]) -> list[tuple[int, int]]:
    """The ends of each link, swapped where it would close a cycle."""
    reach: dict[int, set[int]] = defaultdict(set)
    ends = []
    for link in links:
        first, last = link.start, link.end
        if first in reach[last]:
            first, last = last, first
        gained = {last, *reach[last]}
        reach[first] |= gained
        for reached in reach.values():
            if first in reached:
                reached |= gained
        ends.append((first, last))
    return ends


def _depths(ends: list[tuple[int, int]]) -> dict[int, int]:
    parents: dict[int, list[int]] = {node: [] for pair in ends for node in pair}
    for first, last in ends:
        parents[last] += [first] * (first != last)
    depths: dict[int, int] = {}
    for node in TopologicalSorter(parents).static_order():
        depths[node] = max((depths[parent] + 1 for parent in parents[node]), default=0)
    return depths


def _settle(rank: list[Stop], wanted: dict[Stop, float], size: Callable[[Stop], float]) -> None:
    """Stops that would overlap move as one block, to the mean of where each wants to be."""
    rank.sort(key=wanted.__getitem__)
    offsets, filled = [], 0.0
    for stop in rank:
        offsets.append(filled + size(stop) / 2)
        filled += size(stop)
    blocks: list[list[float]] = []
    for stop, offset in zip(rank, offsets, strict=True):
        blocks.append([wanted[stop] - offset])
        while blocks[1:] and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = (shift for block in blocks for shift in [fmean(block)] * len(block))
    for stop, offset, shift in zip(rank, offsets, shifts, strict=True):
        stop.across = offset + shift
