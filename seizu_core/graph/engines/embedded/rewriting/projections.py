"""Write WITH and RETURN as a series of simple steps.

The engine aggregates correctly only when an aggregate is a whole item, and filters before it skips
and limits. So each of these gets a clause of its own.
"""

from abc import ABC
from collections.abc import Hashable, Iterator

from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.syntax import Expression, OperatorCall, Projection
from seizu_core.graph.engines.embedded.rewriting import aggregates
from seizu_core.graph.engines.embedded.rewriting.code import Code, Scope
from seizu_core.graph.engines.embedded.rewriting.conversions import as_boolean
from seizu_core.graph.engines.embedded.rewriting.expressions import (
    UndefinedError,
    as_condition,
    clause_where,
)
from seizu_core.graph.engines.embedded.rewriting.matches import MatchWriter, names
from seizu_core.util.errors import QueryError


class Branch(Struct):
    """This is one branch of a query, as far as it is written."""

    scope: Scope
    lasting: Scope
    """These outer variables of a subquery outlive a WITH, which the engine does not know."""
    text: str = ""
    has_optional_match: bool = False

    def add(self, clause: str) -> None:
        self.text += f" {clause}" if self.text else clause


class ProjectionWriter(MatchWriter, ABC):
    def projection(self, clause: Projection, branch: Branch, columns: Scope) -> None:
        """Write a WITH or RETURN. A RETURN takes the names in `columns`, and adds any missing."""
        earlier = branch.scope
        try:
            self._projection(clause, branch, columns)
        except UndefinedError as error:
            if error.name not in earlier:
                raise
            raise QueryError(
                f"`{error.name}` cannot be used after rows are grouped or made distinct.",
                hint="Give what you need of it a column of its own, or aggregate in a WITH first.",
            ) from None

    def _projection(self, clause: Projection, branch: Branch, columns: Scope) -> None:
        items = self._items(clause, branch)
        calls = list(_aggregates([tree for tree, _ in items]))
        known: dict[Hashable, Code] = {}
        if calls:
            calls += _aggregates(clause.order)
            keys = [tree for tree, _ in items if not any(_aggregates(tree))]
            known = self._aggregated(keys, calls, branch)
        values = {name: self._knowing(known, tree, branch.scope) for tree, name in items}
        made = {
            name: self._named(name, value, columns, clause.returns)
            for name, value in values.items()
        }
        # The branches of a UNION may list their columns in any order, but not for the engine.
        made = {name: made[name] for name in columns if name in made}
        written = {code.text: values[name] for name, code in made.items()}
        if calls or clause.distinct:
            known |= {_shape(tree): made[name] for tree, name in items}
            visible = {**branch.lasting, **made}
        else:
            visible = {**branch.scope, **made}
        # A name that the clause gives hides the older one.
        hidden = {name for tree, name in items if _shape(tree) != _shape(syntax.Variable(name))}
        order = []
        for tree, descends in zip(clause.order, clause.descending, strict=True):
            key = self._knowing(known, tree, visible, hidden)
            order += [
                f"{text} DESC" if descends else text
                for text in aggregates.sort_keys(self.context, key)
            ]
        conditions = syntax.conjuncts(clause.where)
        tests = [
            as_condition(as_boolean(self.context, self._knowing(known, tree, visible, hidden)))
            for tree in conditions
        ]
        ending = f" ORDER BY {', '.join(order)}" if order else ""
        for word, count in (("SKIP", clause.skip), ("LIMIT", clause.limit)):
            ending += f" {word} {self._count(word, count)}" if count else ""
        needed = "".join([ending, *tests])
        kept = [] if clause.returns else list(branch.lasting.values())
        kept += [code for code in (*branch.scope.values(), *known.values()) if code.text in needed]
        extra = {code.text: code for code in kept if code.text not in written and code.is_name}
        distinct = "DISTINCT " if clause.distinct else ""
        if clause.returns and not extra:
            branch.add(f"RETURN {distinct}{_listed(written)}{ending}")
        else:
            branch.add(f"WITH {distinct}{_listed(written | extra)}{ending}")
            if tests:
                branch.add(f"WITH *{clause_where(tests, [*made.values(), *extra.values()])}")
            if clause.returns:
                branch.add(f"RETURN {names(made)}")
        branch.scope = made if clause.returns else {**branch.lasting, **made}

    def _count(self, word: str, tree: Expression) -> Code:
        hint = "Give it a whole number."
        try:
            count = self.expression(tree, {})
        except UndefinedError:
            raise QueryError(f"{word} cannot depend on a variable.", hint=hint) from None
        count.type.require("integer", of=word, hint=hint)
        return count

    def _items(self, clause: Projection, branch: Branch) -> list[tuple[Expression, str]]:
        items = [(tree, name or self.context.quote(tree)) for tree, name in clause.items]
        given = [name for _, name in items]
        if len(set(given)) < len(given):
            raise QueryError("Two columns have the same name.", hint="Give each its own with AS.")
        if not clause.keeps_all:
            return items
        carried = sorted(branch.scope.keys() - branch.lasting.keys() - set(given))
        return [(syntax.Variable(name), name) for name in carried] + items

    def _named(self, name: str, value: Code, columns: Scope, returns: bool) -> Code:
        if name not in columns:
            keeps_name = value.is_name and not returns
            columns[name] = value if keeps_name else self.context.variable(name, value.type)
        return replace(columns[name], type=value.type, is_present=value.is_present)

    def _aggregated(
        self, keys: list[Expression], calls: list[OperatorCall], branch: Branch
    ) -> dict[Hashable, Code]:
        """Write the clause that groups the rows. Return what stands for each key and aggregate."""
        known: dict[Hashable, Code] = {}
        written: dict[str, Code] = {}

        def name_of(value: Code) -> Code:
            name = value if value.is_name else self.context.variable("value", value.type)
            written[name.text] = value
            return name

        scope = dict(branch.lasting)
        for key in keys:
            known[_shape(key)] = name_of(self.expression(key, branch.scope))
            if isinstance(key, syntax.Variable):
                scope[key.name] = known[_shape(key)]
        for call in calls:
            if _shape(call) not in known:
                arguments = [self.expression(operand, branch.scope) for operand in call.operands]
                known[_shape(call)] = aggregates.aggregate(
                    self.context,
                    call,
                    arguments,
                    name_of,
                    follows_optional_match=branch.has_optional_match,
                )
        if branch.lasting and not keys:  # As keys they would lose the one row that no rows give.
            inner = f"{branch.text} RETURN {_listed(written)}"
            branch.text = f"CALL ({names(branch.lasting)}) {{ {inner} }}"
        else:
            lasting = {code.text: code for code in branch.lasting.values()}
            branch.add(f"WITH {_listed(written | lasting)}")
        branch.scope = scope
        return known

    def _knowing(
        self,
        known: dict[Hashable, Code],
        tree: Expression,
        scope: Scope,
        hidden: frozenset[str] | set[str] = frozenset(),
    ) -> Code:
        """Write an expression, with a name in place of each part that is already worked out."""

        def substitute(part: Expression, inner: Scope) -> Code | None:
            if code := known.get(_shape(part)):
                used = {p.name for p in syntax.walk(part) if isinstance(p, syntax.Variable)}
                is_rebound = any(inner.get(name) is not scope.get(name) for name in used)
                if any(_aggregates(part)) or not (is_rebound or used & hidden):
                    return code
            return None

        self.substitute = substitute if known else None
        try:
            return self.expression(tree, scope)
        finally:
            self.substitute = None


def _aggregates(tree: object) -> Iterator[OperatorCall]:
    """Yield the aggregates of this clause, and not those of a subquery."""
    if isinstance(tree, OperatorCall) and tree.name in syntax.AGGREGATES:
        yield tree
    elif isinstance(tree, list | tuple):
        for item in tree:
            yield from _aggregates(item)
    elif isinstance(tree, syntax.Part) and not isinstance(tree, syntax.Subquery):
        yield from _aggregates(astuple(tree))


def _shape(tree: object) -> Hashable:
    """Return a value that is equal for two expressions that differ only in how they are spaced."""
    if isinstance(tree, list | tuple):
        return tuple(map(_shape, tree))
    if isinstance(tree, Struct):
        fields = (
            value for key, value in asdict(tree).items() if key not in ("start", "end", "items_end")
        )
        return type(tree), *map(_shape, fields)
    return type(tree), tree


def _listed(items: dict[str, Code]) -> str:
    texts = (name if code.text == name else f"{code} AS {name}" for name, code in items.items())
    return ", ".join(texts) or "null AS nothing"
