"""A policy document is parsed when it is first needed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from seizu_core.analysis.iam import patterns
from seizu_core.analysis.iam.arns import account_of, is_account_id
from seizu_core.analysis.iam.conditions import Condition, MalformedError, parse_conditions
from seizu_core.analysis.iam.truth import MAYBE, NO, UNKNOWN, YES, Truth, truth_of
from seizu_core.analysis.iam.variables import Lookup, resolve, variable_keys
from seizu_core.util.caching import cached

PolicyKind: TypeAlias = Literal["identity", "resource", "trust", "acl"]

CURRENT_VERSION = "2012-10-17"
_VERSIONS = (CURRENT_VERSION, "2008-10-17")
_PRINCIPAL_TYPES = ("AWS", "Service", "Federated", "CanonicalUser")
_STORED = "Sid Effect Principal Action NotAction Resource NotResource Condition".split()
_ELEMENTS = frozenset([*_STORED, "NotPrincipal"])


class Principals(Struct, frozen=True):
    """A statement of a resource policy names these principals."""

    is_anyone: bool = False
    accounts: frozenset[str] = frozenset()
    arns: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()
    """These are services, identity providers and canonical users."""


class PolicyStatement(Struct, eq=False):
    """An element is None if the graph dropped it, as Cartography does with a bucket's `Not…`."""

    policy: "Policy"
    number: int
    written: dict[str, Any]
    allows: bool
    actions: tuple[str, ...] | None
    """The actions are in lower case."""
    not_action: bool
    resources: tuple[str, ...] | None
    not_resource: bool
    principals: Principals | None
    not_principal: bool
    conditions: tuple[Condition, ...]
    has_variables: bool

    @property
    def is_partial(self) -> bool:
        lacks_principal = self.principals is None and self.policy.kind != "identity"
        return self.actions is None or self.resources is None or lacks_principal

    def covers_action(self, action: str) -> bool:
        if self.actions is None:
            return True
        for pattern in self.actions:
            # Most patterns are of another service, and the first letter shows that cheaply.
            if pattern[0] in (action[0], "*", "?") and patterns.matches(pattern, action):
                return not self.not_action
        return self.not_action

    def resource_patterns(self, lookup: Lookup) -> list[tuple[str, bool]]:
        """Return each pattern, and whether all of its variables were known."""
        if not self.has_variables:
            return [(pattern, True) for pattern in self.resources or ()]
        return [found for text in self.resources or () if (found := resolve(text, lookup))]

    def applies(self, arn: str, lookup: Lookup) -> Truth:
        """Judge the resource and the conditions, for an action that the statement covers."""
        truth = self._covers_resource(arn, lookup)
        for condition in self.conditions:
            if truth is NO:
                break
            truth = min(truth, condition.holds(lookup))
        return min(truth, UNKNOWN) if self.actions is None else truth

    def context_keys(self) -> list[str]:
        """Return the context keys that it reads, as they are written."""
        texts = [*self.resources] if self.has_variables and self.resources else []
        texts += [value for each in self.conditions if each.has_variables for value in each.values]
        named = [condition.written_key for condition in self.conditions]
        return named + [key for text in texts for key in variable_keys(text)]

    def _covers_resource(self, arn: str, lookup: Lookup) -> Truth:
        if self.resources is None:
            return UNKNOWN
        if not self.has_variables:
            for pattern in self.resources:
                if pattern == "*" or patterns.matches(pattern, arn):
                    return truth_of(not self.not_resource)
            return truth_of(self.not_resource)
        best = NO
        for pattern, is_known in self.resource_patterns(lookup):
            if patterns.matches(pattern, arn):
                best = max(best, YES if is_known else MAYBE)
        return best.negated if self.not_resource else best


class Policy:
    """A policy that cannot be read has no statements, and a `problem` that says why."""

    def __init__(
        self,
        id: str,
        name: str,
        document: Any,
        kind: PolicyKind = "identity",
        *,
        may_be_partial: bool = False,
    ) -> None:
        """`document` is an object, its JSON text, or None if the graph lacks it."""
        self.id = id
        self.name = name
        self.kind = kind
        self._document = document
        self._may_be_partial = may_be_partial
        self._by_action: dict[str, tuple[PolicyStatement, ...]] = {}

    @property
    def statements(self) -> tuple[PolicyStatement, ...]:
        return self._parsed[0]

    @property
    def problem(self) -> str:
        return self._parsed[1]

    def about(self, action: str) -> tuple[PolicyStatement, ...]:
        """Return the statements that cover an action, which is given in lower case."""
        found = self._by_action.get(action)
        if found is None:
            found = tuple([each for each in self._parsed[0] if each.covers_action(action)])
            self._by_action[action] = found
        return found

    @cached
    def _parsed(self) -> tuple[tuple[PolicyStatement, ...], str]:
        if self._document is None:
            return (), f"the graph has no statements for the policy {self.name} ({self.id})"
        try:
            return self._statements(), ""
        except MalformedError as error:
            return (), f"the policy {self.name} ({self.id}) is malformed: {error}"

    def _statements(self) -> tuple[PolicyStatement, ...]:
        document = decoded(self._document, "it")
        if not isinstance(document, dict) or "Statement" not in document:
            raise MalformedError("it has no Statement")
        version = document.get("Version", _VERSIONS[1])
        if version not in _VERSIONS:
            raise MalformedError(f"{version!r} is not a Version")
        body = document["Statement"]
        return tuple(
            self._statement(number, written, variables=version == CURRENT_VERSION)
            for number, written in enumerate(body if isinstance(body, list) else [body], start=1)
        )

    def _statement(self, number: int, written: Any, *, variables: bool) -> PolicyStatement:
        if not isinstance(written, dict):
            raise MalformedError("a statement is not an object")
        if not _ELEMENTS.issuperset(written):
            raise MalformedError(f"{min(written.keys() - _ELEMENTS)} is not a policy element")
        if written.get("Effect") not in ("Allow", "Deny"):
            raise MalformedError("a statement's Effect is neither Allow nor Deny")
        actions = self._texts(written, "Action")
        if actions and not all(":" in action or action == "*" for action in actions):
            raise MalformedError("an action has no service prefix")
        names_resources = self.kind in ("identity", "resource")
        resources = self._texts(written, "Resource") if names_resources else ("*",)
        named = None if self.kind == "identity" else self._element(written, "Principal")
        block = written.get("Condition")
        return PolicyStatement(
            policy=self,
            number=number,
            written=written,
            allows=written["Effect"] == "Allow",
            actions=actions and tuple(map(str.lower, actions)),
            not_action="NotAction" in written,
            resources=resources and tuple(map(_completed, resources)),
            not_resource="NotResource" in written and names_resources,
            principals=None if named is None else _principals(named),
            not_principal="NotPrincipal" in written,
            conditions=() if block is None else parse_conditions(block, variables=variables),
            has_variables=variables and "${" in "".join(resources or ()),
        )

    def _element(self, written: dict[str, Any], name: str) -> Any:
        if name in written and f"Not{name}" in written:
            raise MalformedError(f"a statement has both {name} and Not{name}")
        value = written.get(name, written.get(f"Not{name}"))
        if value is None and not self._may_be_partial:
            raise MalformedError(f"a statement has no {name}")
        return value

    def _texts(self, written: dict[str, Any], name: str) -> tuple[str, ...] | None:
        value = self._element(written, name)
        return None if value is None else _text_list(value, name)


def decoded(value: Any, what: str) -> Any:
    """Return the value of JSON text, and anything else as it is."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise MalformedError(f"{what} is not JSON") from None


def _text_list(value: Any, name: str) -> tuple[str, ...]:
    if isinstance(value, str) and value:
        return (value,)
    if not (isinstance(value, list) and value and all(isinstance(v, str) and v for v in value)):
        raise MalformedError(f"a statement's {name} is not text or a list of texts")
    return tuple(value)


def _completed(resource: str) -> str:
    """Fill the missing fields of a short ARN with wildcards, as AWS does."""
    is_short = resource.count(":") < 5 and resource.startswith("arn:")
    return f"{resource.rstrip(':')}:*" if is_short and not resource.endswith("*") else resource


def _principals(named: Any) -> Principals:
    if named == "*":
        return Principals(is_anyone=True)
    if not isinstance(named, dict) or not set(named).issubset(_PRINCIPAL_TYPES):
        raise MalformedError("a statement's Principal is of no known form")
    by_type = {type_: _text_list(value, "Principal") for type_, value in named.items()}
    aws = by_type.pop("AWS", ())
    roots = {text for text in aws if is_account_id(text) or text.endswith(":root")}
    return Principals(
        is_anyone="*" in aws,
        accounts=frozenset(account_of(text) or text for text in roots),
        arns=frozenset(aws) - roots - {"*"},
        others=frozenset(text for texts in by_type.values() for text in texts),
    )


def stored_statement(node: Mapping[str, Any]) -> dict[str, Any]:
    """Turn Cartography's node into a statement. Bad JSON is left for the parser to name."""
    statement = {name: value for name in _STORED if (value := node.get(name.lower())) is not None}
    for name in ("Principal", "Condition"):
        if name in statement:
            with suppress(MalformedError):
                statement[name] = decoded(statement[name], name)
    blocks = statement.get("Condition")
    if isinstance(blocks, list) and len(blocks) <= 1:  # An identity policy's is put in a list.
        statement["Condition"] = blocks[0] if blocks else {}
    return statement
