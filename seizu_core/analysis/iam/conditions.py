"""This module evaluates the condition operators of IAM's policy language."""

import ipaddress
import operator
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Any

from msgspec import Struct

from seizu_core.analysis.iam import patterns
from seizu_core.analysis.iam.patterns import OTHER
from seizu_core.analysis.iam.truth import MAYBE, NO, YES, Truth, truth_of
from seizu_core.analysis.iam.variables import Like, Lookup, resolve

_COMPARISONS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    "equals": operator.eq,
    "lessthan": operator.lt,
    "lessthanequals": operator.le,
    "greaterthan": operator.gt,
    "greaterthanequals": operator.ge,
}
_TEXT_TESTS = ("stringequals", "stringequalsignorecase", "stringlike", "arnlike", "bool")
_OPERATORS = {
    "stringequals": ("stringequals", False),
    "stringnotequals": ("stringequals", True),
    "stringequalsignorecase": ("stringequalsignorecase", False),
    "stringnotequalsignorecase": ("stringequalsignorecase", True),
    "stringlike": ("stringlike", False),
    "stringnotlike": ("stringlike", True),
    # AWS documents that ArnEquals takes wildcards, just as ArnLike does.
    "arnequals": ("arnlike", False),
    "arnlike": ("arnlike", False),
    "arnnotequals": ("arnlike", True),
    "arnnotlike": ("arnlike", True),
    "bool": ("bool", False),
    "binaryequals": ("binaryequals", False),
    "binarynotequals": ("binaryequals", True),
    "ipaddress": ("ipaddress", False),
    "notipaddress": ("ipaddress", True),
    "null": ("null", False),
    "numericnotequals": ("numericequals", True),
    "datenotequals": ("dateequals", True),
    **{
        family + name: (family + name, False)
        for family in ("numeric", "date")
        for name in _COMPARISONS
    },
}
"""Each operator has a positive test, and a flag that says whether it negates that test."""

# S3 calls a range public if it is wider than these.
_WIDEST_PRIVATE_PREFIX = {4: 8, 6: 32}
_JUST_BEYOND = Decimal("0.000001")


class MalformedError(ValueError):
    """AWS would not have accepted this policy. The message is a clause that says why."""


class Condition(Struct, frozen=True):
    """A condition tests one key with one operator."""

    test: str
    is_negated: bool
    quantifier: str
    if_exists: bool
    key: str
    """The key is in lower case."""
    written_key: str
    values: tuple[str, ...]
    has_variables: bool

    def holds(self, lookup: Lookup) -> Truth:
        given = lookup(self.key)
        if given is None:
            return MAYBE
        if self.test == "null":
            return truth_of(str(given == ()).lower() in map(str.lower, self.values))
        if isinstance(given, Like):
            return self._signed(self._matches_form(given.pattern, lookup))
        if not given or (self.quantifier and given == ("",)):
            if self.quantifier:
                return truth_of(self.quantifier == "forallvalues")
            return truth_of(self.if_exists or self.is_negated)
        each = [self._matches(value, lookup) for value in given]
        if self.quantifier == "forallvalues":
            return min(map(self._signed, each))
        if self.quantifier == "foranyvalue":
            return max(map(self._signed, each))
        return self._signed(max(each))

    def _signed(self, truth: Truth) -> Truth:
        return truth.negated if self.is_negated else truth

    def _matches(self, value: str, lookup: Lookup) -> Truth:
        if self.test not in _TEXT_TESTS:
            return truth_of(any(_compares(self.test, value, wanted) for wanted in self.values))
        best = NO
        for pattern, is_known in self._patterns(lookup):
            if _matches_text(self.test, pattern, value):
                best = max(best, YES if is_known else MAYBE)
        return best

    def _matches_form(self, form: str, lookup: Lookup) -> Truth:
        if self.test not in _TEXT_TESTS:
            return MAYBE
        fold = str.lower if self.test == "stringequalsignorecase" else str
        best = NO
        for pattern, is_known in self._patterns(lookup):
            if is_known and patterns.covers(fold(pattern), fold(form)):
                return YES
            if patterns.intersection(fold(pattern), fold(form)):
                best = MAYBE
        return best

    def _patterns(self, lookup: Lookup) -> list[tuple[str, bool]]:
        wildcards = self.test.endswith("like")
        if not self.has_variables:
            return [(text if wildcards else patterns.escaped(text), True) for text in self.values]
        resolved = (resolve(text, lookup, wildcards=wildcards) for text in self.values)
        return [each for each in resolved if each]


def parse_conditions(block: Any, *, variables: bool) -> tuple[Condition, ...]:
    if not isinstance(block, dict):
        raise MalformedError("its Condition is not an object")
    found = []
    for name, keys in block.items():
        quantifier, _, rest = name.lower().rpartition(":")
        base = rest.removesuffix("ifexists")
        is_valid = quantifier in ("", "foranyvalue", "forallvalues") and rest != "nullifexists"
        if base not in _OPERATORS or not is_valid:
            raise MalformedError(f"{name} is not a condition operator")
        if not isinstance(keys, dict):
            raise MalformedError(f"its {name} condition is not an object")
        test, is_negated = _OPERATORS[base]
        for key, wanted in keys.items():
            values = as_texts(wanted)
            _check_values(name, test, values)
            found.append(
                Condition(
                    test=test,
                    is_negated=is_negated,
                    quantifier=quantifier,
                    if_exists=base != rest,
                    key=key.lower(),
                    written_key=key,
                    values=values,
                    has_variables=variables and any("${" in value for value in values),
                )
            )
    return tuple(found)


def as_texts(value: Any) -> tuple[str, ...]:
    """Return a JSON value, or a list of them, as IAM reads it."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str | int | float) for item in items):
        raise MalformedError("a condition's value is not text, a number, true or false")
    return tuple(str(item).lower() if isinstance(item, bool) else str(item) for item in items)


def _check_values(name: str, test: str, values: Sequence[str]) -> None:
    """Refuse a value that cannot be read, lest it pass for one that merely does not match."""
    for value in values:
        if "${" in value:
            continue
        is_bad_number = test.startswith(("numeric", "date")) and as_number(test, value) is None
        if is_bad_number or (test == "ipaddress" and _network(value) is None):
            raise MalformedError(f"{name} cannot take {value!r}")


def telling_values(conditions: Sequence[Condition]) -> list[tuple[str, ...]] | None:
    """Return a value of one key for each way that these conditions on it can come out.

    It is None if they cannot be listed, as for a key with several values.
    """
    if any(each.quantifier or each.has_variables for each in conditions):
        return None
    texts, values = [], []
    for condition in conditions:
        for wanted in condition.values:
            if condition.test.endswith("like"):
                texts.append(wanted)
            elif condition.test in ("stringequals", "binaryequals"):
                values.append(wanted)
            else:
                values += _values_around(condition.test, wanted)
    if any(condition.test != "bool" for condition in conditions):
        values += patterns.samples("*", texts)
    return [(), *((value,) for value in dict.fromkeys(values))]


def _values_around(test: str, wanted: str) -> list[str]:
    if test == "bool":
        return ["true", "false"]
    if test == "ipaddress" and (network := _network(wanted)):
        first, last = int(network.network_address), int(network.broadcast_address)
        edges = (edge % 2**network.max_prefixlen for edge in (first - 1, first, last, last + 1))
        return [str(type(network.network_address)(edge)) for edge in edges]
    if test.startswith(("numeric", "date")) and (number := as_number(test, wanted)) is not None:
        return [f"{number + step:f}" for step in (-_JUST_BEYOND, 0, _JUST_BEYOND)]
    return [wanted, wanted.swapcase()]


def _matches_text(test: str, pattern: str, value: str) -> bool:
    if test == "arnlike" and pattern != "*":
        wanted, given = pattern.split(":", 5), value.split(":", 5)
        if len(wanted) < 6 and pattern.endswith("*"):
            wanted += ["*"] * (6 - len(wanted))
        return len(wanted) == len(given) == 6 and all(map(patterns.matches, wanted, given))
    if test in ("bool", "stringequalsignorecase"):
        return patterns.matches(pattern.lower(), value.lower())
    return patterns.matches(pattern, value)


def _compares(test: str, value: str, wanted: str) -> bool:
    if test == "binaryequals":
        return value == wanted
    if test == "ipaddress":
        return _is_within(value, wanted)
    left, right = as_number(test, value), as_number(test, wanted)
    compare = _COMPARISONS[test.removeprefix("numeric").removeprefix("date")]
    return left is not None and right is not None and compare(left, right)


def _is_within(value: str, wanted: str) -> bool:
    network = _network(wanted)
    if network and value == OTHER:
        is_wide = network.prefixlen < _WIDEST_PRIVATE_PREFIX[network.version]
        return is_wide and (network.prefixlen == 0 or not network.is_private)
    given = _network(value)
    if network is None or given is None:
        return False
    return given.network_address in network and given.broadcast_address in network


@lru_cache(maxsize=4096)
def _network(text: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network | None:
    try:
        return ipaddress.ip_network(text.strip(), strict=False)
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def as_number(test: str, text: str) -> Decimal | None:
    """Return a number, or a date as seconds since the epoch."""
    is_date = test.startswith("date")
    if is_date and re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = f"{text}-01-01"[:10]
    try:
        number = Decimal(text)
        return number if number.is_finite() and number.adjusted() < 100 else None
    except InvalidOperation:
        if not is_date:
            return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return Decimal(str(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()))
