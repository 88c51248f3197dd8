"""Write whole queries and subqueries."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.lexer import without_unicode_escapes
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.cypher.syntax import Projection
from seizu_core.graph.engines.embedded.rewriting.code import (
    ANY,
    BOOLEAN,
    ENTITIES,
    INTEGER,
    PATH,
    Code,
    Scope,
    Type,
    literal,
    name_text,
)
from seizu_core.graph.engines.embedded.rewriting.context import Context, GraphFacts
from seizu_core.graph.engines.embedded.rewriting.expressions import bound, where
from seizu_core.graph.engines.embedded.rewriting.matches import names
from seizu_core.graph.engines.embedded.rewriting.projections import Branch, ProjectionWriter
from seizu_core.util.errors import QueryError

# The engine knows no property of a graph, so these would report that there are none.
_MISLEADING_PROCEDURES = ("db.propertykeys", "db.schema.")


class Rewritten(NamedTuple):
    text: str
    columns: list[str]
    """These are the columns as the user wrote them."""
    fields: dict[str, bool]
    """This has each column's new name, and whether a node or a path may be in it."""
    check: str | None
    """This query is run first, and raises if the real one is mistaken."""


def rewrite(
    statement: Statement, params: Mapping[str, Any], facts: GraphFacts, most_rows: int | None = None
) -> Rewritten:
    """Rewrite a query. Raise UnparsedError, or QueryError if it is invalid or is refused.

    Told the most rows that will be read, the engine holds only those, and not all that it sorts.
    """
    if any("\\u" in token.text for token in statement.tokens if token.kind == "quoted"):
        statement = Statement(without_unicode_escapes(statement.text))
    query = statement.tree
    last = query.branches[0][-1] if query.branches[0] else None
    if not all(branch and _returns(branch[-1]) for branch in query.branches):
        raise QueryError("The query does not end with RETURN.", hint="Say what it should return.")
    is_one_sort = len(query.branches) == 1 and isinstance(last, Projection) and last.order
    if most_rows and is_one_sort and isinstance(last, Projection) and not last.limit:
        limited = replace(last, limit=syntax.Constant(most_rows))
        query = syntax.Query([[*query.branches[0][:-1], limited]])
    context = Context(statement, facts, params)
    text, columns = _QueryWriter(context).query(query, {}, {}, is_nested=False)
    fields = {code.text: code.type.may_hold(*ENTITIES, "path") for code in columns.values()}
    tests = ", ".join(dict.fromkeys(context.preconditions))
    return Rewritten(text, list(columns), fields, f"RETURN [{tests}] AS tests" if tests else None)


def with_written_names(text: str) -> str:
    """Return an error or a plan of the engine's, with variables called what the user calls them."""
    return re.sub(r"(?<=[A-Za-z0-9])_\d+_+\b", "", text)


class _QueryWriter(ProjectionWriter):
    def query(
        self, query: syntax.Query, outer: Scope, lasting: Scope, *, is_nested: bool = True
    ) -> tuple[str, Scope]:
        texts, returned = [], list[Scope]()
        columns: Scope = {}
        for clauses in query.branches:
            branch = Branch(dict(outer), lasting)
            for clause in clauses:
                self._clause(clause, branch, columns)
            if not outer and len(query.branches) == 1 and _only_counts(clauses):
                # The engine has this at hand only if it is asked in just this way.
                branch.text = (
                    f"{branch.text.rpartition(' WITH ')[0]} RETURN count(*) AS {names(columns)}"
                )
            texts.append(branch.text)
            returned.append(branch.scope if clauses and _returns(clauses[-1]) else {})
        if any(scope.keys() != columns.keys() for scope in returned):
            raise QueryError(
                "The parts of a UNION return different columns.", hint="Name them alike with AS."
            )
        for name, code in columns.items():
            type_ = Type.union(scope[name].type for scope in returned)
            columns[name] = replace(code, type=type_, is_present=False)
        if query.keeps_duplicates or len(texts) == 1:
            return " UNION ALL ".join(texts), columns
        if not (is_nested and columns):
            return " UNION ".join(texts), columns
        # In a subquery, the engine's own UNION takes 22 and "22" for one value.
        every = f"CALL ({names(outer)}) {{ {' UNION ALL '.join(texts)} }}"
        return f"{every} RETURN DISTINCT {names(columns)}", columns

    def subquery(self, subquery: syntax.Subquery, scope: Scope) -> Code:
        """This writes patterns in expressions too, where the engine takes null for any node."""
        if subquery.gives_path:
            return self._shortest_path(subquery, scope)
        used = {name: scope[name] for name in syntax.names_in(subquery.query) if name in scope}
        outer = {name: self.context.as_variable(name, code) for name, code in sorted(used.items())}
        substitute, self.substitute = self.substitute, None
        text, columns = self.query(subquery.query, outer, outer)
        self.substitute = substitute
        text = f"{subquery.name} {{ {text} }}"
        for name, code in outer.items():
            if code.text != used[name].text:
                text = f"head([{code} IN [{used[name]}] | {text}])"
        if subquery.name != "COLLECT":
            return Code(text, BOOLEAN if subquery.name == "EXISTS" else INTEGER, is_present=True)
        return Code(text, Type.union(code.type for code in columns.values()).listed)

    def _shortest_path(self, subquery: syntax.Subquery, scope: Scope) -> Code:
        match = subquery.query.branches[0][0]
        assert isinstance(match, syntax.Match)
        (path,) = match.patterns
        named = replace(match, patterns=[replace(path, variable="\0")])
        result = Projection([(syntax.Variable("\0"), "path")], returns=True)
        paths = self.subquery(syntax.Subquery("COLLECT", syntax.Query([[named, result]])), scope)
        return paths if path.selector and path.selector.groups else Code(f"head({paths})", PATH)

    def _clause(self, clause: syntax.Clause, branch: Branch, columns: Scope) -> None:
        match clause:
            case syntax.Match():
                text, branch.scope = self.match(clause, branch.scope)
                branch.add(text)
                branch.has_optional_match |= clause.optional
            case syntax.Unwind():
                source = self.expression(clause.source, branch.scope)
                item = self.context.variable(clause.variable, source.type.unwound)
                branch.add(f"UNWIND {source} AS {item}")
                branch.scope = {**branch.scope, clause.variable: item}
            case syntax.Call():
                self._call(clause, branch)
            case Projection(procedure=syntax.Procedure() as procedure):
                self._procedure(clause, procedure, branch, columns)
            case Projection():
                self.projection(clause, branch, columns if clause.returns else {})

    def _call(self, call: syntax.Call, branch: Branch) -> None:
        wanted = branch.scope if call.imports is None else call.imports
        outer = {name: bound(name, branch.scope) for name in wanted}
        text, columns = self.query(call.query, outer, outer if call.has_scope else {})
        branch.add(f"{'OPTIONAL ' if call.optional else ''}CALL ({names(outer)}) {{ {text} }}")
        branch.scope = {**branch.scope, **columns}

    def _procedure(
        self, clause: Projection, procedure: syntax.Procedure, branch: Branch, columns: Scope
    ) -> None:
        name = self.context.quote(procedure.call).partition("(")[0].replace("`", "").strip()
        if name.lower().startswith(_MISLEADING_PROCEDURES):
            raise QueryError(
                f"The embedded engine does not support {name}.",
                hint="Use `seizu graph schema`, or the tool graph__schema.",
            )
        facts = self.context.facts
        listings = {
            "db.labels": ("label", facts.labels),
            "db.relationshiptypes": ("relationshipType", facts.relationship_types),
        }
        field, listed = listings.get(name.lower(), ("", None))
        yields = procedure.yields or ([(field, field)] if field else [])
        made = {alias: self.context.variable(alias, ANY) for _, alias in yields}
        if not yields:
            raise QueryError(f"The columns of {name} are unknown.", hint="Name them with YIELD.")
        if listed is not None and [key for key, _ in yields] == [field]:
            items = ", ".join(literal(item).text for item in listed)
            branch.add(f"UNWIND [{items}] AS {names(made)}")
        else:
            operands = getattr(procedure.call, "operands", [])
            arguments = ", ".join(self.expression(tree, branch.scope).text for tree in operands)
            items = ", ".join(f"{name_text(key)} AS {made[alias]}" for key, alias in yields)
            branch.add(f"CALL {name}({arguments}) YIELD {items}")
        branch.scope = {**branch.scope, **made}
        if clause.where:
            branch.add(f"WITH *{where(self.conditions(clause.where, branch.scope))}")
        if clause.returns:
            result = Projection([(syntax.Variable(alias), alias) for alias in made], returns=True)
            self.projection(result, branch, columns)


def _only_counts(clauses: list[syntax.Clause]) -> bool:
    """Return True for `MATCH (n:A) RETURN count(n)`, and the same of one relationship."""
    match clauses:
        case [
            syntax.Match(patterns=[syntax.Path(parts, None, None)], where=None, optional=False),
            Projection(
                [(syntax.OperatorCall("count", counted, distinct=False), _)], False, []
            ) as end,
        ] if end.returns and not (end.skip or end.limit) and len(parts) in (1, 3):
            plain = [
                p for p in parts if isinstance(p, syntax.Element) and not (p.where or p.bounds)
            ]
            given = [part.variable for part in plain if part.variable]
            is_plain = len(plain) == len(parts) and len(set(given)) == len(given)
            return is_plain and all(isinstance(tree, syntax.Variable) for tree in counted)
    return False


def _returns(clause: syntax.Clause) -> bool:
    return isinstance(clause, Projection) and clause.returns
