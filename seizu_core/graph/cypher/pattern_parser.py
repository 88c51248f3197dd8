"""Parse patterns, and the expressions that are made of one."""

from abc import ABC

from msgspec.structs import replace

from seizu_core.graph.cypher.expression_parser import ExpressionParser
from seizu_core.graph.cypher.syntax import (
    Bounds,
    Element,
    Group,
    Match,
    OperatorCall,
    Path,
    Projection,
    Query,
    Selector,
    Subquery,
)


class PatternParser(ExpressionParser, ABC):
    def match(self, optional: bool = False, before_bar: bool = False) -> Match:
        match = Match([], [], optional=optional)
        match.patterns = self.separated(lambda: self._path(match))
        while self.take("USING"):
            self._skip_hint()
        match.where = self.where(before_bar=before_bar)
        return match

    def pattern_predicate(self) -> Subquery:
        match = Match([], [])
        match.patterns = [self._path(match, is_expression=True)]
        if all(len(chain) == 1 for chain in match.chains):
            raise self.unexpected()  # Only brackets around an expression.
        gives_path = match.patterns[0].selector is not None
        return Subquery("EXISTS", Query([[match]]), gives_path)

    def pattern_comprehension(self) -> Subquery:
        self.expect("[")
        match = self.match(before_bar=True)
        self.expect("|")
        result = Projection([(self.expression(), "item")], returns=True)
        self.expect("]")
        return Subquery("COLLECT", Query([[match, result]]))

    def _skip_hint(self) -> None:
        """Skip a USING hint, which changes the plan and never the rows."""
        if self.take("JOIN", "ON"):
            self.separated(self.name)
            return
        while not self.at(":", ahead=1):
            self.name()
        self.name()
        self.next()
        self.name()
        if self.take("("):
            self.separated(self.name, ")")

    def _path(self, match: Match, *, is_expression: bool = False) -> Path:
        path = Path([])
        if self.peek().is_name and self.at("=", ahead=1):
            path.variable = self.name()
            match.paths.append(path.variable)
            self.next()
        path.selector = self._selector()
        if function := self.take_any("SHORTESTPATH (", "ALLSHORTESTPATHS ("):
            path.selector = Selector(groups=function.startswith("ALL"), is_function=True)
            path.parts = self.enclosed(lambda: self._chain(match), ")")
            return path
        # In an expression, `((a)-->(b))` is a predicate in brackets.
        while not path.parts or (self.at("(") and not is_expression):
            is_group = self.at("(", "(") or (self.at("(") and self.at("=", "(", ahead=2))
            if is_group and not is_expression:
                path.parts.append(self._group(match))
            else:
                path.parts += self._chain(match)
        return path

    def _selector(self) -> Selector | None:
        word = self.take_any("ALL SHORTEST", "ANY SHORTEST", "SHORTEST", "ANY", "ALL")
        if not word:
            return None
        count = self._count()
        self.take_any("PATHS", "PATH")
        groups = bool(self.take_any("GROUPS", "GROUP")) or word == "ALL SHORTEST"
        return None if word == "ALL" else Selector(1 if count is None else count, groups)

    def _group(self, match: Match) -> Group:
        self.expect("(")
        group = Group(self._path(match), self.where())
        self.expect(")")
        group.bounds = self._quantifier()
        if group.where:  # `chains` has no place for it but its last node.
            last = match.chains[-1][-1]
            where = OperatorCall("AND", [last.where, group.where]) if last.where else group.where
            match.chains[-1][-1] = replace(last, where=where)
        return group

    def _chain(self, match: Match) -> list[Element | Group]:
        chain = [self._element("(", ")")]
        while self.at("-", "[") or self.at("-", "-") or self.at("<", "-"):
            chain += [self._relationship(), self._element("(", ")")]
        match.chains.append(chain)
        return [*chain]

    def _relationship(self) -> Element:
        first, backward = self.index, self.take("<")
        self.expect("-")
        element = self._element("[", "]") if self.at("[") else Element()
        self.expect("-")
        forward = self.take(">")
        element.direction = "--" if forward == backward else "->" if forward else "<-"
        if bounds := self._quantifier():
            element.bounds = bounds
        if element.bounds:
            element.repeats, element.may_be_absent = True, element.bounds.least == 0
        return self.placed(element, first)

    def _element(self, opener: str, closer: str) -> Element:
        first, element = self.index, Element()
        self.expect(opener)
        if self.peek().is_name and not self.at("WHERE") and not self._at_is_label():
            element.variable = self.name()
        if self.take_any(":", "IS"):
            element.labels = self.labels(in_pattern=True)
        if opener == "[" and self.take("*"):
            element.bounds = self._range("..", least=1)
        if self.at("{"):
            element.properties = self.map_entries()
        element.where = self.where()
        self.expect(closer)
        return self.placed(element, first)

    def _at_is_label(self) -> bool:
        return self.at("IS") and self.peek(1).is_name and not self.at("IS", ahead=1)

    def _quantifier(self) -> Bounds | None:
        if self.take("{"):
            return self.enclosed(lambda: self._range(",", least=0), "}")
        symbol = self.take_any("+", "*")
        return Bounds(1 if symbol == "+" else 0, None) if symbol else None

    def _range(self, separator: str, least: int) -> Bounds:
        first = self._count()
        last = self._count() if self.take(separator) else first
        return Bounds(least if first is None else first, last)

    def _count(self) -> int | None:
        digits = self.peek().text.replace("_", "")
        if self.peek().kind != "number" or not digits.isdecimal() or len(digits) > 18:
            return None
        self.next()
        return int(digits)
