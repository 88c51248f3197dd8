"""Describe what is drawn on a page. Lengths are in points, and y grows upwards."""

from typing import NamedTuple

from msgspec import Struct

from seizu_core.vaults.reading.marks import PLAIN, Look


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, points: list[tuple[float, float]]) -> "Box":
        xs, ys = [x for x, _ in points], [y for _, y in points]
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def turned(self, quarters: int) -> "Box":
        corners = [turned(self.left, self.bottom, quarters), turned(self.right, self.top, quarters)]
        return Box.around(corners)


def turned(x: float, y: float, quarters: int) -> tuple[float, float]:
    """Return a point as it is when the page is turned clockwise, so that its text is upright."""
    return ((x, y), (y, -x), (-x, -y), (-y, x))[quarters]


class Glyph(Struct):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int = -1  # What is painted later lies on top. An insert is not painted.
    before: str = ""  # The space or line break that PDFium found before it.
    is_upright: bool = True
    look: Look = PLAIN

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.baseline + 0.3 * self.size


class Rule(NamedTuple):
    """This is a straight line, either across the page or down it."""

    at: float
    start: float
    end: float
    thickness: float
    order: int


class Insert(Struct, frozen=True):
    """This is a field's value, a box or a comment, which belongs beside some of the text."""

    text: str
    box: Box
    label: str = ""  # This names a value that stands beside no text.
    is_remark: bool = False  # It follows its line, and is no part of it.


class Drawing(Struct):
    quarters: int = 0
    glyphs: list[Glyph] = []
    across: list[Rule] = []
    down: list[Rule] = []
    outlines: list[Box] = []  # These are small, empty squares and circles.
    marks: list[Box] = []  # These are any other small figures.
    white_ticks: list[Box] = []
    inserts: list[Insert] = []
    pictures: int = 0
    hidden: str = ""
