"""Write expressions, with brackets around every operator."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.syntax import Expression, LabelExpression, OperatorCall
from seizu_core.graph.engines.embedded.rewriting import functions, names, operators, properties
from seizu_core.graph.engines.embedded.rewriting.code import (
    ANY,
    BOOLEAN,
    ENTITIES,
    Code,
    Scope,
    Type,
    case,
    list_text,
    literal,
    name_text,
)
from seizu_core.graph.engines.embedded.rewriting.context import Context
from seizu_core.graph.engines.embedded.rewriting.conversions import as_boolean, as_list
from seizu_core.graph.temporals import text_of
from seizu_core.util.errors import QueryError

_CHAINS = ("AND", "OR", "XOR")
_LONGEST_CHAIN = 200
_HIDES_VARIABLES = re.compile(r"CASE|[\[{]| IS :: |NORMALIZED|reduce\(| WHERE |\)\.")


class UndefinedError(QueryError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The variable `{name}` is not defined.",
            hint="Bind it in a MATCH, and name it in each WITH after that.",
        )
        self.name = name


class ExpressionWriter(ABC):
    def __init__(self, context: Context) -> None:
        self.context = context
        self.substitute: Callable[[Expression, Scope], Code | None] | None = None
        """While it is set, it is asked first. It gives what an earlier step has worked out."""

    @abstractmethod
    def subquery(self, subquery: syntax.Subquery, scope: Scope) -> Code: ...

    def expression(self, tree: Expression, scope: Scope) -> Code:
        if self.substitute and (code := self.substitute(tree, scope)):
            return code
        match tree:
            case syntax.Constant():
                return literal(tree.value)
            case syntax.ParameterName(name):
                return self._parameter(name)
            case syntax.Variable(name):
                return bound(name, scope)
            case syntax.Property():
                return properties.lookup(self.context, self.expression(tree.owner, scope), tree.key)
            case syntax.HasLabels():
                owner = self.expression(tree.owner, scope)
                hint = "For a list, test its items, as in all(x IN list WHERE x:Name)."
                owner.type.require(*ENTITIES, of=f"`{self.context.quote(tree.owner)}`", hint=hint)
                return self.has_labels(owner, tree.labels.expression or "", scope)
            case syntax.Iteration():
                return self._iteration(tree, scope)
            case syntax.Subquery():
                return self.subquery(tree, scope)
            case OperatorCall():
                return self._operation(tree, scope)

    def conditions(self, tree: Expression | None, scope: Scope) -> list[str]:
        parts = _chained(tree, "AND") if tree else ()
        return [as_condition(self.predicate(part, scope)) for part in parts]

    def predicate(self, tree: Expression, scope: Scope) -> Code:
        return as_boolean(self.context, self.expression(tree, scope))

    def has_labels(self, owner: Code, labels: LabelExpression, scope: Scope) -> Code:
        def test(it: Code, part: LabelExpression) -> str:
            if isinstance(part, str):
                is_type = f"({names.type_of(self.context, it)} = {literal(part)})"
                if it.type.is_only("relationship"):
                    return is_type
                has_label = f"({it}:{self.context.facts.label(part)})"
                return case((it.is_a("relationship"), is_type), otherwise=has_label)
            present = functions.labels_or_type(self.context, it)
            if part.computed:
                wanted = self.expression(part.computed, scope)
                name = self.context.variable("label", ANY)
                return f"{part.name[1:]}({name} IN ([] + {wanted}) WHERE {name} IN {present})"
            if part.name == "%":
                return f"(size({present}) > 0)"
            tests = [test(it, operand) for operand in part.operands]
            if part.name == "!":
                return f"(NOT {tests[0]})"
            return "(" + (" AND " if part.name == "&" else " OR ").join(tests) + ")"

        def null_or_test(it: Code) -> str:
            if it.is_present:
                return test(it, labels)
            return case((f"{it} IS NULL", "null"), otherwise=test(it, labels))

        return Code(self.context.once(null_or_test, owner), BOOLEAN)

    def _parameter(self, name: str) -> Code:
        value = self.context.params.get(name)
        if isinstance(value, datetime) and value.tzinfo:  # The binding would drop its zone.
            return Code(f"datetime({literal(text_of(value))})", Type.of("datetime"))
        type_ = Type.of_value(value) if name in self.context.params else ANY
        return Code(f"${name if name.isidentifier() else name_text(name)}", type_, is_cheap=True)

    def _operation(self, tree: OperatorCall, scope: Scope) -> Code:
        if tree.name in _CHAINS:
            parts = [self.predicate(part, scope).text for part in _chained(tree, tree.name)]
            return Code(f"({_joined(tree.name, parts)})", BOOLEAN)
        if tree.name in syntax.AGGREGATES:
            raise QueryError(
                f"The aggregate {tree.name}() cannot be used here.",
                hint="Work it out in a WITH first, and use its name.",
            )
        operands = [self.expression(operand, scope) for operand in tree.operands]
        if tree.name == "NOT":
            return Code(f"(NOT {as_boolean(self.context, operands[0])})", BOOLEAN)
        if tree.name == "exists" and isinstance(next(iter(tree.operands), None), syntax.Subquery):
            return operands[0]
        if tree.name == "LIST":
            text = list_text(*operands)
            return Code(text, Type.union(code.type for code in operands).listed, is_present=True)
        if tree.name == "MAP":
            owner = bound(tree.projects, scope) if tree.projects else None
            return properties.map_of(
                self.context, list(zip(tree.keys, operands, strict=True)), owner
            )
        if tree.name == "CASE":
            results = operands[1::2] + (operands[-1:] if len(operands) % 2 else [])
            otherwise = operands[-1] if len(operands) % 2 else "null"
            tests = (as_boolean(self.context, test) for test in operands[:-1:2])
            text = case(*zip(tests, operands[1::2], strict=True), otherwise=otherwise)
            return Code(text, Type.union(code.type for code in results))
        if tree.name == tree.name.upper():
            return operators.operation(self.context, tree.name, operands, tree.keys)
        return functions.call(self.context, tree.name, operands, tree.keys)

    def _iteration(self, tree: syntax.Iteration, scope: Scope) -> Code:
        source = as_list(self.context, self.expression(tree.source, scope))
        item = self.context.variable(tree.variable, source.type.item)
        inner = {**scope, tree.variable: item}
        if tree.accumulator and tree.result:
            start = self.expression(tree.accumulator[1], scope)
            total = self.context.variable(tree.accumulator[0], start.type)
            step = self.expression(tree.result, {**inner, tree.accumulator[0]: total})
            if Type.union([start.type, step.type]) != start.type:
                total = replace(total, type=ANY)
                step = self.expression(tree.result, {**inner, tree.accumulator[0]: total})
            text = f"reduce({total} = {start}, {item} IN {source} | {step})"
            return Code(text, Type.union([start.type, step.type]))
        if tree.name != "LIST":
            test = f" WHERE {self.predicate(tree.where, inner)}" if tree.where else ""
            return Code(f"{tree.name}({item} IN {source}{test})", BOOLEAN)
        result = self.expression(tree.result, inner) if tree.result else item
        text = f"[{item} IN {source}{where(self.conditions(tree.where, inner))} | {result}]"
        return Code(text, result.type.listed)


def bound(name: str, scope: Scope) -> Code:
    if name not in scope:
        raise UndefinedError(name)
    return scope[name]


def as_condition(code: Code) -> str:
    """Write a condition as a comparison, since the engine may test only a part of any other."""
    return code.text if code.is_comparison else f"{code} = true"


def where(conditions: list[str]) -> str:
    return " WHERE " + _joined("AND", conditions) if conditions else ""


def clause_where(conditions: list[str], variables: Iterable[Code]) -> str:
    """Return the WHERE of a clause, in which the engine can see what each condition needs.

    It tests a condition as soon as that has its variables, but overlooks those in a CASE and the
    like, and then tests it too soon, or only after every path is found. So they are named again, in
    an alternative that is never true.
    """
    names = list(dict.fromkeys(code.text for code in variables if code.is_name))
    shown = []
    for condition in conditions:
        used = [name for name in names if name in condition]
        is_seen = len(used) == 1 and condition.startswith(f"({used[0]}.")
        is_hidden = not is_seen and _HIDES_VARIABLES.search(condition)
        if used and (is_hidden or condition.endswith(") = true")):
            never = " AND ".join([f"{used[0]} IS NOT NULL", *(f"{name} IS NULL" for name in used)])
            shown.append(f"({condition} OR ({never}))")
        else:
            shown.append(condition)
    return where(shown)


def _joined(operator: str, terms: list[str]) -> str:
    """Write `a OR b OR c`. A long chain is put in groups, since the engine limits its length."""
    while len(terms) > _LONGEST_CHAIN:
        starts = range(0, len(terms), _LONGEST_CHAIN)
        terms = [f"({_joined(operator, terms[at : at + _LONGEST_CHAIN])})" for at in starts]
    return f" {operator} ".join(terms)


def _chained(tree: Expression, operator: str) -> Iterator[Expression]:
    """Yield the operands of `a OR b OR c`, without recursion since there may be thousands."""
    pending: list[Expression] = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, OperatorCall) and part.name == operator:
            pending += reversed(part.operands)
        else:
            yield part
