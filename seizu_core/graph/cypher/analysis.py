"""Follow a query's variables through its clauses, and record what it assumes about the graph."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.bindings import entity_of, name_of, narrowed, placed_by_hops
from seizu_core.graph.cypher.cursor import UnparsedError
from seizu_core.graph.cypher.meanings import either, item_of, result_of
from seizu_core.graph.cypher.syntax import Element, Expression
from seizu_core.graph.cypher.usage import (
    Comparison,
    Entity,
    Field,
    GraphUsage,
    Hop,
    Known,
    ListOf,
    MapOf,
    Meaning,
    NameOf,
    OneOf,
    Scope,
    known,
)

_COMPARISONS = {"=", "<>", "<", ">", "<=", ">=", "=~", "CONTAINS", "STARTS WITH", "ENDS WITH"}
_MOST_ITEMS = 50  # Limit (queries): The checks examine only the first {} items of a list.
# Limit (queries): A query with over {} variables in scope runs with the warning `unchecked`.
_MOST_VARIABLES = 1000  # Each clause copies the scope.
_LOGIC = {"AND", "OR", "XOR", "NOT"}


class _Position(Struct, frozen=True):
    """This says where in its query an expression stands."""

    scope: Scope
    filters: bool = False
    negated: bool = False
    group: int = 0


def analyse(
    query: syntax.Query, params: Mapping[str, Any], ignored: Sequence[syntax.Match] = ()
) -> GraphUsage:
    """Record what all but the `ignored` clauses assume, or raise UnparsedError."""
    analysis = _UsageRecorder(params, ignored)
    analysis.query(query, {})
    return analysis.usage


class _UsageRecorder:
    def __init__(self, params: Mapping[str, Any], ignored: Sequence[syntax.Match]) -> None:
        self._ignored = ignored
        self._params = params
        self._groups = count(1)
        self.usage = GraphUsage()

    def query(self, query: syntax.Query, outer: Scope) -> Scope:
        """Record the query's usage, and return the variables that it returns."""
        returned: dict[str, Meaning] = {}
        for branch in query.branches:
            scope = outer
            for clause in branch:
                scope = self._clause(clause, scope)
                if len(scope) > _MOST_VARIABLES:
                    raise UnparsedError("its number of variables")
                # In a subquery, outer variables outlive a WITH that does not name them.
                scope = scope if getattr(clause, "returns", False) else {**outer, **scope}
            for name, meaning in scope.items():
                returned[name] = either(returned[name], meaning) if name in returned else meaning
        return returned

    def _clause(self, clause: syntax.Clause, scope: Scope) -> Scope:
        match clause:
            case syntax.Match() if any(clause is match for match in self._ignored):
                return scope
            case syntax.Match():
                inner = self._match(clause, scope)
                return {**inner, **scope} if clause.optional else inner
            case syntax.Unwind():
                item = item_of(self._value(clause.source, _Position(scope)))
                return {**scope, clause.variable: item}
            case syntax.Call():
                names = scope if clause.imports is None else clause.imports
                return {**self.query(clause.query, {n: scope.get(n) for n in names}), **scope}
            case syntax.Projection():
                values = [
                    (name, self._value(item, _Position(scope))) for item, name in clause.items
                ]
                named = {name: meaning for name, meaning in values if name}
                for key in clause.order:
                    self._value(key, _Position({**scope, **named}))
                named |= narrowed(clause.where, named)
                self._filter(clause.where, {**scope, **named})
                return {**scope, **named} if clause.keeps_all else named

    def _match(self, match: syntax.Match, outer: Scope) -> Scope:
        scope = {**outer, **dict.fromkeys(match.paths)}
        elements = [element for chain in match.chains for element in chain]
        for element in elements:
            names = self.usage.labels if element.direction is None else self.usage.types
            names += element.labels.names
            entity = entity_of(element, scope)
            scope[name_of(element)] = ListOf(entity) if element.repeats else entity
        scope |= narrowed(match.where, scope)
        for chain in match.chains:
            scope |= placed_by_hops(chain, scope)
        for chain in match.chains:
            self._chain(chain, scope)
        self._filter(match.where, scope)
        return scope

    def _chain(self, chain: list[Element], scope: Scope) -> None:
        entities = [entity_of(element, scope) for element in chain]
        for index, (element, entity) in enumerate(zip(chain, entities, strict=True)):
            self.usage.entities[id(element)] = entity
            if element.direction:
                left, right = entities[index - 1], entities[index + 1]
                hop = Hop(left, entity, right, element.direction, element.repeats)
                self.usage.hops.append(replace(hop, may_be_absent=element.may_be_absent))
            else:
                self.usage.nodes.append(entity)
            for key, value in element.properties:
                self.usage.fields.append(Field(entity, key))
                position = _Position(scope, filters=True)
                self._compare(Field(entity, key), "=", self._value(value, position), position)
            self._filter(element.where, {**scope, name_of(element): entity})

    def _filter(self, condition: Expression | None, scope: Scope) -> None:
        if condition:
            self._condition(condition, _Position(scope, filters=True))

    def _condition(self, condition: Expression, position: _Position) -> None:
        meaning = self._value(condition, position)
        if isinstance(meaning, Field):  # `WHERE n.flag`
            self._compare(meaning, "=", known(True), position)

    def _value(self, expression: Expression, position: _Position) -> Meaning:
        match expression:
            case syntax.Constant():
                return known(expression.value, (expression.start, expression.end))
            case syntax.ParameterName(name) if isinstance(given := self._params.get(name), dict):
                return MapOf({key: known(value) for key, value in given.items()})
            case syntax.ParameterName():
                return known(self._params.get(expression.name), (expression.start, expression.end))
            case syntax.Variable():
                return position.scope.get(expression.name)
            case syntax.Property():
                return self._property(self._value(expression.owner, position), expression.key)
            case syntax.HasLabels():
                if isinstance(owner := self._value(expression.owner, position), Entity):
                    names = self.usage.labels if owner.is_node else self.usage.types
                    names += expression.labels.names
                return None
            case syntax.Iteration():
                return self._iteration(expression, position)
            case syntax.Subquery():
                columns = list(self.query(expression.query, position.scope).values())
                return ListOf(columns[0]) if expression.name == "COLLECT" and columns else None
            case syntax.OperatorCall():
                return self._operation(expression, position)

    def _property(self, owner: Meaning, key: str) -> Meaning:
        if isinstance(owner, MapOf):
            if owner.is_whole and key not in owner.entries:
                self.usage.missing_keys[key] = list(owner.entries)
            return owner.entries.get(key)
        if isinstance(owner, Entity):
            self.usage.fields.append(Field(owner, key))
            return Field(owner, key)
        return Known("number") if isinstance(owner, Known) and key.startswith("epoch") else None

    def _iteration(self, iteration: syntax.Iteration, position: _Position) -> Meaning:
        item = item_of(self._value(iteration.source, position))
        scope = {**position.scope, iteration.variable: item}
        if iteration.accumulator:
            self._value(iteration.accumulator[1], position)
            scope[iteration.accumulator[0]] = None
        inner = replace(
            position, scope=scope, negated=position.negated != (iteration.name == "none")
        )
        if iteration.where:
            self._condition(iteration.where, inner)
        result = self._value(iteration.result, inner) if iteration.result else item
        return ListOf(result) if iteration.name == "LIST" else None

    def _operation(self, operation: syntax.OperatorCall, position: _Position) -> Meaning:
        name = operation.name
        if name in ("OR", "IN"):
            position = replace(position, group=position.group or next(self._groups))
        if name in _LOGIC:
            for operand in operation.operands:
                self._condition(
                    operand, replace(position, negated=position.negated != (name == "NOT"))
                )
            return None
        inner = replace(position, filters=False) if name in ("CASE", "coalesce") else position
        fields_before = len(self.usage.fields)
        values = [self._value(operand, inner) for operand in operation.operands]
        fields = [value for value in values if isinstance(value, Field)]
        if name in _COMPARISONS:
            self._compare(values[0], name, values[1], position)
        elif name == "IN":
            self._membership(values[0], values[1], position)
        elif name in ("IS NULL", "IS NOT NULL", "exists"):
            self.usage.null_tested |= {field.key for field in fields}
        elif name == "MAP":
            return MapOf(dict(zip(operation.keys, values, strict=True)), "*" not in operation.keys)
        elif name == "coalesce":
            self.usage.fallbacks.append(self.usage.fields[fields_before:])
            return _coalesced(fields, values[-1] if values else None)
        return result_of(name, values)

    def _membership(self, member: Meaning, collection: Meaning, position: _Position) -> None:
        item = item_of(collection)
        if isinstance(item, OneOf):
            self._compare(member, "IN", item, position)
        else:
            is_stored_list = isinstance(item, Field) and item.is_item
            self._compare(item, "HAS" if is_stored_list else "=", member, position)

    def _compare(self, left: Meaning, operator: str, right: Meaning, position: _Position) -> None:
        if not isinstance(left, Field | NameOf) and operator in ("=", "<>", "<", ">", "<=", ">="):
            left, right = right, left
        group = position.group or next(self._groups)
        if isinstance(right, OneOf):
            for value in right.values[:_MOST_ITEMS]:
                self._compare(left, operator, known(value), replace(position, group=group))
        elif isinstance(left, Field) and isinstance(right, Known | Field):
            comparison = Comparison(
                left, operator, right, position.negated, position.filters, group
            )
            self.usage.comparisons.append(comparison)
        elif isinstance(left, NameOf) and isinstance(right, Known) and not position.negated:
            self._name_test(left, operator, right.value)

    def _name_test(self, subject: NameOf, operator: str, text: object) -> None:
        if isinstance(text, str) and operator in ("=", "IN"):
            (self.usage.labels if subject.is_node else self.usage.types).append(text)
        elif isinstance(text, str) and operator in ("CONTAINS", "STARTS WITH", "ENDS WITH"):
            self.usage.name_parts.append((subject, text))


def _coalesced(fields: list[Field], last: Meaning) -> Meaning:
    if len(fields) != 1:
        return None
    default = last.value if isinstance(last, Known) and last.type != "list" else None
    return replace(fields[0], has_default=True, default=default)
