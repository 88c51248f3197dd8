"""Hold what every step of one rewrite shares: new names, and what is known of the graph."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from msgspec.structs import replace

from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.engines.embedded.library import Manifest
from seizu_core.graph.engines.embedded.rewriting.code import ANY, Code, Type, list_text, name_text
from seizu_core.graph.engines.embedded.type_names import KEY_ESCAPE, NO_LABEL
from seizu_core.graph.schema.model import GraphSchema

_NO_SUCH_LABEL = "~NO_SUCH_LABEL~"
# The schema does not tell a local datetime from a zoned one, nor a point from a map.
_STORED = {"datetime": Type.of("datetime", "localdatetime"), "map": Type.of("map", "point")}
UNLABELLED_TYPES = (
    f"MATCH (n:`{NO_LABEL}`) UNWIND keys(n) AS key RETURN DISTINCT key, valueType(n[key]) AS type"
)
"""The schema leaves out the nodes that have no label, so the engine is asked about those."""


class GraphFacts:
    """An embedded graph never changes, and its schema is exact, so a rewrite may rely on it."""

    def __init__(
        self, schema: GraphSchema, manifest: Manifest, unlabelled: list[list[str]]
    ) -> None:
        self.relationship_types = list(schema.relationship_types)
        self.labels = schema.labels.keys()
        self.aliases = list(manifest.aliases)
        self.typed_keys = manifest.typed_keys
        self.renamed_labels = manifest.renamed_labels
        self.renamed_types = manifest.renamed_types
        self.renamed_keys = manifest.renamed_keys
        self._stored: defaultdict[str, set[str]] = defaultdict(set)
        for profile in (*schema.labels.values(), *schema.relationship_types.values()):
            for key, found in profile.properties.items():
                self._stored[key].update(found.types)
        for key, type_ in unlabelled:
            kind = re.sub("zoned| |<.*|not null", "", type_.lower())
            self._stored[key.removeprefix(KEY_ESCAPE)].add(kind)

    def label(self, name: str) -> str:
        """Write a label, so that the engine takes no relationship type or `A~B` for one."""
        stored = self.renamed_labels.get(name, name)
        return name_text(stored if name in self.labels else _NO_SUCH_LABEL)

    def property_type(self, key: str | None) -> Type:
        """Return the type of a property of any node or relationship. None stands for any key."""
        names = set().union(*self._stored.values()) if key is None else self._stored.get(key, ())
        return Type.union(map(_stored_type, names))


def _stored_type(name: str) -> Type:
    kind = name.rpartition(" ")[2]  # A `date string` is a string.
    return _STORED.get(kind, Type.of(kind)) if kind in ANY.kinds else ANY


class Context:
    def __init__(self, statement: Statement, facts: GraphFacts, params: Mapping[str, Any]) -> None:
        self.quote = statement.quote
        self.facts = facts
        self.params = params
        self.preconditions: list[str] = []
        """These expressions stop a mistaken query, and need no row to do so."""
        self._numbers = count(1)
        # So that a new name is found nowhere else in the query, not even in a string.
        endings = re.findall(r"_\d+(_+)", " ".join(token.value for token in statement.tokens))
        self._ending = max(endings, default="") + "_"

    def variable(self, name: str, type_: Type, *, is_present: bool = False) -> Code:
        """Return a variable with a new name, since the engine confuses one that is used again."""
        stem = name if re.fullmatch("[A-Za-z][A-Za-z0-9]*", name) else "value"
        text = f"{stem}_{next(self._numbers)}{self._ending}"
        return Code(text, type_, is_cheap=True, is_present=is_present)

    def as_variable(self, name: str, code: Code) -> Code:
        return code if code.is_name else self.variable(name, code.type, is_present=code.is_present)

    def once(self, body: Callable[..., str], *operands: Code) -> str:
        """Return `body` of the operands, each of which is worked out only once."""
        named = [
            code if code.is_cheap else replace(code, text=self.variable("it", code.type).text)
            for code in operands
        ]
        text = body(*(replace(code, is_cheap=True) for code in named))
        for name, code in zip(named, operands, strict=True):
            if not code.is_cheap:
                text = f"head([{name} IN {list_text(code)} | {text}])"
        return text
