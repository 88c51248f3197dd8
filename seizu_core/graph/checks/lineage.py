"""This module follows each variable back to the pattern or expression that it came from."""

from collections.abc import Iterator
from typing import Any, TypeAlias, TypeGuard

from msgspec import Struct
from msgspec.structs import astuple, replace

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.syntax import Clause, Element, Expression, Part

# These give the nodes that they were given, or some of them.
_PASS_THROUGH = frozenset({"collect", "head", "last", "tail", "coalesce", "INDEX", "SLICE", "LIST"})


class Place(Struct, frozen=True, eq=False):
    """This says where a clause stands: in which branch, and inside which other clause."""

    branch: list[Clause]
    index: int
    query: syntax.Query
    outer: "Place | None" = None
    holder: syntax.Call | syntax.Subquery | None = None

    @property
    def clause(self) -> Clause:
        return self.branch[self.index]

    def at(self, index: int) -> "Place":
        return replace(self, index=index)


class _Binding(Struct, frozen=True, eq=False):
    sources: tuple[Element | Expression, ...] = ()
    """There are several if the variable comes from a UNION."""
    is_item: bool = False


class Read(Struct, frozen=True, eq=False):
    """An expression reads this property, perhaps through aliases."""

    element: Element
    key: str
    fallbacks: tuple[syntax.OperatorCall, ...] = ()
    """The value passes through these calls of `coalesce`."""


_Scope: TypeAlias = dict[str, _Binding]


def children(part: Struct | list[Any] | tuple[Any, ...]) -> Iterator[Part]:
    """Yield the parts that stand directly inside a part, a query or a list of them."""
    for value in part if isinstance(part, list | tuple) else astuple(part):
        if isinstance(value, Part):
            yield value
        elif isinstance(value, list | tuple | syntax.Query):
            yield from children(value)


def outside_subqueries(part: Part) -> Iterator[Part]:
    """Yield a part and all that is inside it, but nothing inside a subquery."""
    yield part
    if not isinstance(part, syntax.Subquery | syntax.Call):
        for child in children(part):
            yield from outside_subqueries(child)


def is_call(part: Part | None, *names: str) -> TypeGuard[syntax.OperatorCall]:
    """Return True if a part applies one of these operators or functions."""
    return isinstance(part, syntax.OperatorCall) and part.name in names


def is_aggregate(part: Part) -> TypeGuard[syntax.OperatorCall]:
    return isinstance(part, syntax.OperatorCall) and part.name in syntax.AGGREGATES


def aggregates_in(part: Part) -> list[syntax.OperatorCall]:
    return [found for found in outside_subqueries(part) if is_aggregate(found)]


def is_aggregating(clause: Clause) -> bool:
    return isinstance(clause, syntax.Projection) and any(
        aggregates_in(item) for item, _ in clause.items
    )


def merges_rows(clause: Clause) -> bool:
    """Return True for a clause with an aggregate or DISTINCT."""
    return is_aggregating(clause) or getattr(clause, "distinct", False)


def elements_in(match: syntax.Match) -> list[Element]:
    return [element for chain in match.chains for element in chain]


def unique(elements: list[Element]) -> list[Element]:
    return list({id(element): element for element in elements}.values())


def is_among(part: Part, parts: list[Element]) -> bool:
    """Compare by identity, since two parts with the same text are equal."""
    return any(part is other for other in parts)


def _in_repeated_groups(path: syntax.Path, *, is_inside: bool) -> Iterator[Element]:
    for part in path.parts:
        if isinstance(part, syntax.Group):
            yield from _in_repeated_groups(part.path, is_inside=is_inside or bool(part.bounds))
        elif is_inside:
            yield part


class Lineage:
    """The element of a pattern that first binds a variable stands for that variable everywhere."""

    def __init__(self, query: syntax.Query) -> None:
        self.places: list[Place] = []
        """These are the places of every clause, in subqueries too."""
        self.matches: list[tuple[Place, syntax.Match]] = []
        self.projections: list[tuple[Place, syntax.Projection]] = []
        self.elements: list[Element] = []
        """This has each node and relationship, where it is first bound."""
        self._bindings: dict[int, _Binding] = {}
        self._places: dict[int, Place] = {}
        self._scopes: dict[int, _Scope] = {}
        self._repeated: set[int] = set()
        self._parents: dict[int, Part] = {}
        self._variables: list[syntax.Variable] = []
        self._query(query, {}, None, None)

    def place(self, part: Part) -> Place:
        return self._places[id(part)]

    def parent(self, part: Part) -> Part | None:
        return self._parents.get(id(part))

    def uses(self, expression: Expression) -> list[Expression]:
        """Return an expression, and each variable that is an alias for it."""
        return [expression, *(v for v in self._variables if self.definition(v) is expression)]

    def is_item(self, part: Part) -> bool:
        """Return True for a variable that stands for a path, or for one item of a list."""
        return id(part) in self._bindings and self._bindings[id(part)].is_item

    def is_repeated(self, element: Element) -> bool:
        """Return True for an element of a repeated pattern, whose variable is a list."""
        return element.repeats or id(element) in self._repeated

    def is_alias(self, part: Part) -> bool:
        """Return True for a variable that a WITH computed, or gave a new name."""
        if not isinstance(part, syntax.Variable):
            return False
        origin = self.origin(part)
        return origin is None or origin.variable != part.name

    def is_in_iteration(self, part: Part) -> bool:
        """Return True inside a comprehension or a list predicate, whose variable no probe has."""
        parent = self.parent(part)
        return isinstance(parent, syntax.Iteration) or bool(parent and self.is_in_iteration(parent))

    def name_at(self, condition: Expression, element: Element) -> str | None:
        """Return the variable by which a condition refers to an element."""
        variables = (part for part in syntax.walk(condition) if isinstance(part, syntax.Variable))
        named = next((each.name for each in variables if self.origin(each) is element), None)
        return named or self.name_after(self.place(condition).clause, element)

    def origin(self, part: Element | Expression) -> Element | None:
        """Return the one node or relationship that a variable or an element stands for."""
        found = self.definition(part)
        return found if isinstance(found, Element) else None

    def definition(self, part: Element | Expression) -> Element | Expression:
        """Return what an alias stands for. Anything else stands for itself."""
        while (binding := self._bindings.get(id(part))) and not binding.is_item:
            if len(binding.sources) != 1:
                break
            part = binding.sources[0]
        return part

    def name_after(self, clause: Clause, element: Element) -> str | None:
        """Return the name under which later clauses can see the element, if they can."""
        for name, binding in self._scopes[id(clause)].items():
            is_plain = len(binding.sources) == 1 and not binding.is_item
            if is_plain and self.origin(binding.sources[0]) is element:
                return name
        return None

    def expanded(self, part: Part) -> Iterator[Part]:
        """Yield all that an expression is computed from, through aliases but not subqueries."""
        seen: set[int] = set()
        waiting = [part]
        while waiting:
            current = waiting.pop()
            if id(current) in seen:
                continue
            seen.add(id(current))
            yield current
            if binding := self._bindings.get(id(current)):
                waiting += reversed(binding.sources)
            elif not isinstance(current, Element | syntax.Subquery):
                waiting += reversed(list(children(current)))

    def mentions(self, part: Part) -> list[Element]:
        """Return the nodes and relationships that an expression is computed from, in order."""
        found = (each for each in self.expanded(part) if isinstance(each, Element))
        return [element for element in found if id(element) not in self._bindings]

    def reads(self, part: Part) -> list[Read]:
        """Return the properties whose absence can make an expression null."""
        return list(self._reads(part, (), set()))

    def _reads(
        self, part: Part, fallbacks: tuple[syntax.OperatorCall, ...], seen: set[int]
    ) -> Iterator[Read]:
        if id(part) in seen:
            return
        seen.add(id(part))
        inner: list[Part] = []
        match part:
            case syntax.Property(owner, key):
                owners = list(self._owners(owner, set()))
                yield from (Read(element, key, fallbacks) for element in owners)
                inner = [] if owners else self._entry(owner, key)
            case syntax.Variable() if binding := self._bindings.get(id(part)):
                inner = list(binding.sources)
            case syntax.Iteration():
                inner = [part.source]
            case syntax.OperatorCall("coalesce"):
                inner, fallbacks = list(part.operands), (*fallbacks, part)
            case syntax.OperatorCall(name) if name not in ("IS NULL", "IS NOT NULL", "count"):
                inner = list(part.operands)
        for each in inner:
            yield from self._reads(each, fallbacks, seen)

    def _entry(self, owner: Expression, key: str) -> list[Part]:
        """Return what `owner.key` depends on, where the owner is no node or relationship."""
        built = self.definition(owner)
        if isinstance(built, syntax.OperatorCall) and key in built.keys:
            return [built.operands[built.keys.index(key)]]
        return [owner]

    def _owners(self, part: Part, seen: set[int]) -> Iterator[Element]:
        if id(part) in seen:
            return
        seen.add(id(part))
        inner: list[Element | Expression] = []
        if binding := self._bindings.get(id(part)):
            inner = list(binding.sources)
        elif isinstance(part, Element):
            yield part
        elif isinstance(part, syntax.OperatorCall) and part.name in _PASS_THROUGH:
            inner = list(part.operands)
        elif isinstance(part, syntax.Iteration):
            inner = [part.result or part.source]
        for each in inner:
            yield from self._owners(each, seen)

    def _query(
        self,
        query: syntax.Query,
        visible: _Scope,
        outer: Place | None,
        holder: syntax.Call | syntax.Subquery | None,
    ) -> _Scope:
        returned: _Scope = {}
        for branch in query.branches:
            scope = visible
            for index, clause in enumerate(branch):
                place = Place(branch, index, query, outer, holder)
                self.places.append(place)
                self._places[id(clause)] = place
                scope = self._scopes[id(clause)] = self._clause(place, scope)
                if not getattr(clause, "returns", False):
                    scope = {**visible, **scope}
            for name, binding in scope.items():
                earlier = returned.get(name)
                returned[name] = _Binding(earlier.sources + binding.sources) if earlier else binding
        return returned

    def _clause(self, place: Place, scope: _Scope) -> _Scope:
        clause = place.clause
        self._adopt(clause)
        if isinstance(clause, syntax.Call):
            names = scope if clause.imports is None else clause.imports
            imported = {name: scope[name] for name in names if name in scope}
            return {**self._query(clause.query, imported, place, clause), **scope}
        if isinstance(clause, syntax.Projection):
            self.projections.append((place, clause))
            for item, _ in clause.items:
                self._visit(item, scope, place)
            named = {name: _Binding((item,)) for item, name in clause.items if name}
            for condition in filter(None, (*clause.order, clause.where)):
                self._visit(condition, {**scope, **named}, place)
            return {**scope, **named} if clause.keeps_all else named
        if isinstance(clause, syntax.Unwind):
            self._visit(clause.source, scope, place)
            return {**scope, clause.variable: _Binding((clause.source,), is_item=True)}
        self.matches.append((place, clause))
        scope = dict(scope)
        for path in clause.patterns:
            self._repeated.update(map(id, _in_repeated_groups(path, is_inside=False)))
        for element in elements_in(clause):
            if element.variable in scope:
                self._bindings[id(element)] = scope[element.variable or ""]
                continue
            self.elements.append(element)
            if element.variable:
                scope[element.variable] = _Binding((element,), is_item=self.is_repeated(element))
        for name in clause.paths:
            scope[name] = _Binding(tuple(elements_in(clause)), is_item=True)
        for part in children(clause):
            self._visit(part, scope, place)
        return scope

    def _adopt(self, parent: Part) -> None:
        self._parents.update(dict.fromkeys(map(id, children(parent)), parent))

    def _visit(self, part: Part, scope: _Scope, place: Place) -> None:
        self._places[id(part)] = place
        self._adopt(part)
        if isinstance(part, syntax.Variable):
            self._variables.append(part)
            self._bindings[id(part)] = scope.get(part.name, _Binding())
        elif isinstance(part, syntax.Subquery):
            self._query(part.query, scope, place, part)
        elif isinstance(part, syntax.Iteration):
            inner = {**scope, part.variable: _Binding((part.source,), is_item=True)}
            for child in children(part):
                self._visit(child, scope if child is part.source else inner, place)
        else:
            for child in children(part):
                self._visit(child, scope, place)
