"""This module keeps sets of whole numbers as ranges. They hold ports and addresses alike."""

from collections.abc import Iterable

from msgspec import Struct


class Ranges(Struct, frozen=True, order=True):
    spans: tuple[tuple[int, int], ...] = ()
    """The spans are sorted and apart from each other, and each includes both of its ends."""

    @classmethod
    def between(cls, first: int, last: int) -> "Ranges":
        return cls(((first, last),) if first <= last else ())

    @classmethod
    def only(cls, number: int) -> "Ranges":
        return cls.between(number, number)

    @classmethod
    def union(cls, parts: Iterable["Ranges"]) -> "Ranges":
        merged: list[tuple[int, int]] = []
        for first, last in sorted(span for part in parts for span in part.spans):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
            else:
                merged.append((first, last))
        return cls(tuple(merged))

    @property
    def first(self) -> int | None:
        return self.spans[0][0] if self.spans else None

    @property
    def size(self) -> int:
        return sum(last - first + 1 for first, last in self.spans)

    def split_at(self, others: Iterable["Ranges"]) -> list["Ranges"]:
        """Cut the set into pieces that each lie wholly inside or outside each of `others`."""
        cuts = {end for other in others for a, b in other.spans for end in (a, b + 1)}
        pieces = []
        for first, last in self.spans:
            starts = [first, *sorted(cut for cut in cuts if first < cut <= last)]
            stops = [*starts[1:], last + 1]
            pieces += [Ranges.between(a, b - 1) for a, b in zip(starts, stops, strict=True)]
        return pieces

    def __or__(self, other: "Ranges") -> "Ranges":
        return Ranges.union([self, other])

    def __and__(self, other: "Ranges") -> "Ranges":
        overlaps = ((max(a, c), min(b, d)) for a, b in self.spans for c, d in other.spans)
        return Ranges(tuple((first, last) for first, last in overlaps if first <= last))

    def __sub__(self, other: "Ranges") -> "Ranges":
        kept = []
        for first, last in self.spans:
            start = first
            for cut_first, cut_last in other.spans:
                if cut_last >= start and cut_first <= last:
                    if cut_first > start:
                        kept.append((start, cut_first - 1))
                    start = cut_last + 1
            if start <= last:
                kept.append((start, last))
        return Ranges(tuple(kept))

    def __contains__(self, number: int) -> bool:
        return any(first <= number <= last for first, last in self.spans)

    def __bool__(self) -> bool:
        return bool(self.spans)

    def __str__(self) -> str:
        if self == ALL_PORTS:
            return "all"
        return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in self.spans)


ALL_PORTS = Ranges.between(0, 65535)
