"""A checked query carries its graph, and all that the checks have worked out about it."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from seizu_core.graph.checks.emptiness import says_none
from seizu_core.graph.checks.inspector import Inspector
from seizu_core.graph.checks.lineage import Lineage, Place, elements_in, is_among
from seizu_core.graph.checks.nouns import noun_of
from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.cypher.syntax import Element, Expression
from seizu_core.graph.cypher.usage import Entity, Field, GraphUsage
from seizu_core.util.caching import cached
from seizu_core.util.text import compact_json


class CheckedQuery(Struct, frozen=True, dict=True):
    statement: Statement
    params: Mapping[str, Any]
    usage: GraphUsage
    lineage: Lineage
    rows: list[list[Any]]
    truncated: bool
    graph: Inspector

    async def probe(self, cypher: str, rows: int = 1) -> list[list[Any]] | None:
        """Run a probe with the query's parameters. Return None if it failed."""
        return await self.graph.probe(cypher, self.params, rows)

    async def is_changed_by(self, mended: str) -> bool | None:
        """Return whether a mended query gives other rows, in any order, or None if it failed."""
        rows = await self.probe(mended, rows=len(self.rows) + 1)
        if rows is None:
            return None
        if self.truncated:
            rows = rows[: len(self.rows)]
        return sorted(map(_unordered, rows)) != sorted(map(_unordered, self.rows))

    @property
    def is_cheap(self) -> bool:
        return self.graph.is_cheap(self.usage)

    @cached
    def says_none(self) -> bool:
        return says_none(self.statement, self.rows)

    @property
    def final(self) -> syntax.Projection | None:
        """Return the RETURN that gives the columns. A UNION or `RETURN *` has none."""
        first, *others = self.statement.tree.branches
        last = first[-1] if first else None
        if isinstance(last, syntax.Projection) and last.returns and not (last.keeps_all or others):
            return last
        return None

    def column(self, item: Expression) -> list[Any] | None:
        """Return the cells of an expression, if the query returns it."""
        wanted = self.lineage.definition(item)
        for index, (other, _) in enumerate(self.final.items if self.final else []):
            found = self.lineage.definition(other)
            is_alike = self.lineage.place(item).clause is self.final and self.is_alike(item, other)
            if found is wanted or is_alike:
                return [row[index] for row in self.rows]
        return None

    def is_alike(self, left: syntax.Part, right: syntax.Part) -> bool:
        return self.quote(left).split() == self.quote(right).split()

    def quote(self, part: syntax.Part) -> str:
        return self.statement.quote(part)

    def entity(self, element: Element) -> Entity:
        return self.usage.entities[id(element)]

    def noun(self, element: Element) -> str:
        return noun_of(self.graph.resolved(self.entity(element)))

    def field(self, element: Element, key: str) -> Field:
        return Field(self.entity(element), key)

    def constant(self, expression: Expression | None) -> Any:
        """Return the value of a literal, a parameter or a list of them, and None for the rest."""
        match expression and self.lineage.definition(expression):
            case syntax.Constant(value):
                return value
            case syntax.ParameterName(name):
                return self.params.get(name)
            case syntax.OperatorCall("LIST", operands):
                return [self.constant(operand) for operand in operands]
        return None

    def property_of(self, expression: Expression) -> tuple[Element, str] | None:
        """Return the owner and the key, if the expression is one property and no more."""
        found = self.lineage.definition(expression)
        if isinstance(found, syntax.Property) and (owner := self.lineage.origin(found.owner)):
            return owner, found.key
        return None

    def filters(self) -> Iterator[tuple[Place, Expression]]:
        """Yield each ANDed condition of every WHERE."""
        for place in self.lineage.places:
            clause = place.clause
            inline = elements_in(clause) if isinstance(clause, syntax.Match) else []
            for holder in (*inline, clause):
                for condition in syntax.conjuncts(getattr(holder, "where", None)):
                    yield place, condition

    def brought_in(self, match: syntax.Match) -> list[Element]:
        """Return the elements of a pattern that no earlier clause has bound."""
        return [each for each in elements_in(match) if is_among(each, self.lineage.elements)]

    def mentions_any(self, part: syntax.Part, elements: list[Element]) -> bool:
        """Return True if a part depends on one of these elements, even inside a subquery."""
        inner = (each for each in syntax.walk(part) if isinstance(each, syntax.Variable | Element))
        return any(is_among(e, elements) for each in inner for e in self.lineage.mentions(each))

    def occurrences(self, element: Element) -> list[Element]:
        """Return each place in a pattern that names the element's variable."""
        written = (each for _, match in self.lineage.matches for each in elements_in(match))
        return [each for each in written if self.lineage.origin(each) is element]


def _unordered(row: list[object]) -> list[str]:
    """Return a row with its lists sorted, since two runs may collect in different orders."""
    return [
        compact_json(sorted(map(compact_json, cell)) if isinstance(cell, list) else cell)
        for cell in row
    ]
