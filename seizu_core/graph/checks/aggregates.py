"""This module finds a query's counts and sums, what each counts, and how it is grouped."""

from collections.abc import Iterator

from msgspec import Struct

from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.lineage import Place, aggregates_in, children, is_call
from seizu_core.graph.checks.nouns import noun_of, words_of
from seizu_core.graph.checks.subject import identifies
from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.syntax import Element, Expression, Part
from seizu_core.util.text import plural

# A column with such a name counts the rows of a join on purpose.
_JOIN_WORDS = frozenset(
    """pair path row combination membership edge link relationship rel assignment attachment grant
    occurrence route way match connection association binding use usage time exposure""".split()
)
_SYNONYMS = {"instance": ("host", "vm", "server", "machine"), "repository": ("repo",)}
_QUALIFIERS = frozenset("per by with without in on for that".split())


class Aggregate(Struct, frozen=True, eq=False):
    call: syntax.OperatorCall
    place: Place
    alias: str
    keys: list[Expression]
    """It is grouped by these."""

    @property
    def argument(self) -> Expression | None:
        """Return what is aggregated, or None for `count(*)`, `count(1)` and `sum(1)`."""
        first = self.call.operands[0] if self.call.operands else None
        return None if isinstance(first, syntax.Constant) else first

    @property
    def counts_a_join(self) -> bool:
        words = _head_words(self.alias)
        return any(word in words or plural(word) in words for word in _JOIN_WORDS)

    def is_grouped_by(self, element: Element, query: CheckedQuery) -> bool:
        return any(identifies(key, element, query) for key in self.keys)

    def named_element(self, query: CheckedQuery) -> Element | None:
        """Return the node that the column's name says it counts, as `AS open_buckets` does."""
        nodes = [
            element
            for element in query.lineage.elements
            if not element.direction and query.lineage.place(element).branch is self.place.branch
            if element.start < self.call.start and not self.is_grouped_by(element, query)
        ]
        for word in reversed(_head_words(self.alias)):
            named = [node for node in nodes if word in _words_for(node, query)]
            if named or word.endswith("s"):  # `instance_tags` counts no instances.
                return named[0] if len(named) == 1 else None
        return None


def aggregates_of(query: CheckedQuery) -> Iterator[Aggregate]:
    """Yield every aggregate of every WITH and RETURN."""
    for place, clause in query.lineage.projections:
        if not clause.keeps_all:
            keys = [key for item, _ in clause.items for key in _grouping_keys(item)]
            for item, alias in clause.items:
                for call in aggregates_in(item):
                    yield Aggregate(call, place, alias or "", keys)


def is_a_figure(aggregate: Aggregate, query: CheckedQuery) -> bool:
    """Return True if the query relies on how many there are, and not only on there being any."""
    uses = [(use, query.lineage.parent(use)) for use in query.lineage.uses(aggregate.call)]
    if aggregate.call.name == "collect":
        sizes = [p for _, p in uses if is_call(p, "size")]
        uses = [(use, query.lineage.parent(use)) for s in sizes for use in query.lineage.uses(s)]
    return any(_needs_the_number(use, parent, query) for use, parent in uses)


def _needs_the_number(use: Part, parent: Part | None, query: CheckedQuery) -> bool:
    if isinstance(parent, syntax.Projection):
        return parent.returns or any(use is key for key in parent.order)
    if isinstance(parent, syntax.OperatorCall) and parent.operands[0] is use:
        other = query.constant(parent.operands[-1])
        is_zero_test = parent.name in ("=", "<>", ">", "<=") and other == 0
        return not (is_zero_test or (parent.name in (">=", "<") and other == 1))
    return True


def _grouping_keys(item: Part) -> Iterator[Expression]:
    if not isinstance(item, Expression) or isinstance(item, syntax.Constant):
        return
    if not aggregates_in(item):
        if item.end > item.start:
            yield item
    elif isinstance(item, syntax.OperatorCall) and item.name not in syntax.AGGREGATES:
        for child in children(item):
            yield from _grouping_keys(child)


def _head_words(alias: str) -> list[str]:
    """Return the words before any qualifier: `keys_per_user` counts keys."""
    words = words_of(alias)
    return words[: next((i for i, word in enumerate(words) if word in _QUALIFIERS), len(words))]


def _words_for(node: Element, query: CheckedQuery) -> set[str]:
    entity = query.entity(node)
    words = {noun_of(entity).split()[-1].lower()}
    words |= {word for label in entity.names for word in words_of(label)[-1:]}
    words |= {other for word in words for other in _SYNONYMS.get(word, ())}
    if len(node.variable or "") > 2:
        words.add((node.variable or "").lower())
    return words | set(map(plural, words))
