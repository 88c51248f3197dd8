"""These are the parts of a read query. Each knows its place, so that it can be run alone."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from msgspec import Struct, field
from msgspec.structs import astuple

Direction: TypeAlias = Literal["->", "<-", "--"]
Choices: TypeAlias = frozenset[frozenset[str]]
"""These are alternative sets of labels that must all hold: `A&B|C` is {{A, B}, {C}}."""
ANYTHING: Choices = frozenset({frozenset()})
AGGREGATES = frozenset(
    "count collect sum avg min max stdev stdevp percentilecont percentiledisc".split()
)


class Part(Struct, kw_only=True):
    start: int = 0
    end: int = 0


class LabelOperation(Struct):
    """This is `!`, `&`, `|` or `%`, or else `$all` or `$any` of a computed expression."""

    name: str
    operands: list["LabelExpression"]
    computed: "Expression | None" = None


LabelExpression: TypeAlias = str | LabelOperation


class Labels(Struct):
    """This is a label or type expression. What it negates does not narrow `choices`."""

    names: list[str] = []
    choices: Choices = ANYTHING
    expression: LabelExpression | None = None
    """This is the whole expression, as it was written."""


class Constant(Part):
    value: Any


class ParameterName(Part):
    name: str


class Variable(Part):
    name: str


class Property(Part):
    owner: "Expression"
    key: str


class HasLabels(Part):
    owner: "Expression"
    labels: Labels


class OperatorCall(Part):
    """This applies an operator (in upper case) or a function (in lower case) to operands.

    LIST, MAP, CASE, INDEX and SLICE count as operators. The operands of a CASE are each condition
    and its result, and then what ELSE gives.
    """

    name: str
    operands: list["Expression"]
    keys: list[str] = []
    """These are a MAP's keys, a SLICE's `from` and `to`, a tested type, or a normal form."""
    distinct: bool = False
    projects: str | None = None
    """This is the `n` of the map projection `n {.id}`."""


class Iteration(Part):
    """This is a list comprehension, `any`, `all`, `none`, `single` or `reduce`."""

    name: str
    variable: str
    source: "Expression"
    where: "Expression | None"
    result: "Expression | None"
    accumulator: "tuple[str, Expression] | None" = None


class Subquery(Part):
    """This is EXISTS, COUNT or COLLECT, or a pattern predicate or comprehension."""

    name: str
    query: "Query"
    gives_path: bool = False
    """This is True for `shortestPath(…)` as a value."""


Expression: TypeAlias = (
    Constant | ParameterName | Variable | Property | HasLabels | OperatorCall | Iteration | Subquery
)


class Element(Part):
    """This is a node, or a relationship if it has a direction."""

    variable: str | None = None
    labels: Labels = field(default_factory=Labels)
    properties: list[tuple[str, Expression]] = []
    where: Expression | None = None
    direction: Direction | None = None
    repeats: bool = False
    may_be_absent: bool = False
    bounds: "Bounds | None" = None


class Bounds(Struct, frozen=True):
    least: int
    most: int | None


class Group(Struct):
    """This is a path in brackets, as in `((a)-->(b) WHERE a.up){1,3}`."""

    path: "Path"
    where: Expression | None = None
    bounds: Bounds | None = None


class Selector(Struct, frozen=True):
    """This keeps the `count` shortest paths between two nodes, or all of those lengths."""

    count: int = 1
    groups: bool = False
    is_function: bool = False
    """`shortestPath` and `allShortestPaths` choose after the WHERE, and not before it."""


class Path(Struct):
    parts: list[Element | Group]
    variable: str | None = None
    selector: Selector | None = None


class Match(Part):
    chains: list[list[Element]]
    """Each chain is a run of nodes and relationships. A quantified group is one of its own."""
    paths: list[str]
    where: Expression | None = None
    optional: bool = False
    patterns: list[Path] = []
    """These hold the same elements as `chains`, in the shape that they were written in."""


class Procedure(Struct):
    call: Expression
    yields: list[tuple[str, str]]
    """Each field is paired with the variable that it becomes."""


class Projection(Part):
    """This is WITH or RETURN. LET, FILTER, procedures and a lone ORDER BY count as `WITH *`."""

    items: list[tuple[Expression, str | None]]
    keeps_all: bool = False
    order: list[Expression] = []
    where: Expression | None = None
    returns: bool = False
    distinct: bool = False
    items_end: int = 0
    """The list of items ends at this place in the text."""
    descending: list[bool] = []
    """There is one for each key of `order`."""
    skip: Expression | None = None
    limit: Expression | None = None
    procedure: Procedure | None = None


class Unwind(Part):
    source: Expression
    variable: str


class Call(Part):
    query: "Query"
    imports: list[str] | None
    """The subquery sees these outer variables, or all of them if this is None."""
    optional: bool = False
    has_scope: bool = False
    """This is True for `CALL (a) { … }`, whose imports outlive each WITH inside it."""


Clause: TypeAlias = Match | Projection | Unwind | Call


class Query(Struct):
    branches: list[list[Clause]]
    """A UNION has more than one branch."""
    keeps_duplicates: bool = False
    """This is True for UNION ALL."""


def both(left: Choices, right: Choices) -> Choices:
    combined = frozenset(a | b for a in left for b in right)
    return combined if len(combined) <= 64 else left


def walk(tree: object) -> Iterator[Part]:
    """Yield every part in `tree`, each after the parts inside it."""
    if isinstance(tree, list | tuple):
        for item in tree:
            yield from walk(item)
    elif isinstance(tree, Part | Query):
        yield from walk(astuple(tree))
        if isinstance(tree, Part):
            yield tree


def conjuncts(expression: Expression | None) -> list[Expression]:
    """Split at each AND. `a < b < c` stays whole, since its two tests share some text."""
    if isinstance(expression, OperatorCall) and expression.name == "AND":
        left, right = expression.operands
        if left.end <= right.start or not right.end:
            return conjuncts(left) + conjuncts(right)
    return [expression] if expression else []


def names_in(tree: object) -> set[str]:
    """Return every name that may refer to a variable from outside `tree`."""
    names: set[str | None] = set()
    for part in walk(tree):
        if isinstance(part, Variable):
            names.add(part.name)
        elif isinstance(part, Element | HasLabels):
            names |= names_in(list(_computed_labels(part.labels.expression)))
            names.add(part.variable if isinstance(part, Element) else None)
        elif isinstance(part, OperatorCall):
            names.add(part.projects)
        elif isinstance(part, Call):
            names.update(part.imports or ())
    return {name for name in names if name is not None}


def _computed_labels(labels: LabelExpression | None) -> Iterator[Expression | None]:
    if isinstance(labels, LabelOperation):
        yield labels.computed
        for operand in labels.operands:
            yield from _computed_labels(operand)
