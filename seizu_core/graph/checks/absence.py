"""This module tells a value that was not recorded from one whose absence is the answer."""

import re

from seizu_core.graph.checks.inspector import Inspector
from seizu_core.graph.cypher.usage import Field

_IDENTIFYING = re.compile(
    r"(?:id|identifier|arn|name|e?mail|login|upn|ur[il]|digest|fingerprint|serial(?:_?number)?"
    r"|address(?:es)?|(?:^|_|public|private)ip|^title|^display_\w+|^label)s?$"
)
_NOT_IDENTIFYING = re.compile(r"(?:valid|paid|android|hybrid|warn)$|^(?:is|has|can)_|last_?log")
# Cartography sets these only where they are true.
_FLAGS = frozenset(
    """exposed_internet anonymous_access foreign inscope user_uploaded duplicate_keyfingerprint
    basic_auth has_condition deleted""".split()
)
# The provider leaves these out where the thing has none, or where the setting was never made.
_OPTIONAL = frozenset(
    """exposed_internet_type anonymous_actions fromport toport condition conditions condition_keys
    notaction notresource sid description tags iaminstanceprofile versioning_status mfa_delete
    logging_target_bucket encryption_algorithm block_public_acls block_public_policy
    ignore_public_acls restrict_public_buckets destination_cidr_block destination_ipv6_cidr_block
    added_capabilities dropped_capabilities host_path_volume_paths platform""".split()
)
# Where one of those is absent, this is what it would have said.
_UNSET = frozenset({"disabled", "suspended", "off", "none", "false", "linux"})
_ENDED = re.compile(r"delet(?:ed|ion)_?(?:at|on|date|time)|(?:terminat|revok|archiv|clos)ed_?at")
_LAST_USE = re.compile(r"last_?(?:used|login|logon|sign_?in|accessed|rotated)")
COUNTERPARTS = {"action": "notaction", "resource": "notresource"}
"""A policy statement that lacks one of these keys has the other in its place."""
_FEWEST_MARKED = 3
_IDENTIFIER = re.compile(r"[^@\s]+@[^@\s]+|arn:.+|https?://.+|(?:CVE|GHSA)-.+|\d+(?:\.\d+){3}")


def is_identifier(value: object) -> bool:
    """Return True for a value that names one thing under any key, such as an email or an ARN."""
    return isinstance(value, str) and bool(_IDENTIFIER.fullmatch(value))


def says_unset(value: object) -> bool:
    """Return True for a value that asks for a setting that is off, such as false or "Disabled"."""
    return str(value).lower() in _UNSET and value is not None


def is_identifying(key: str) -> bool:
    """Return True for a key that names a thing, such as `id`, `arn`, `email` or `bucket_name`."""
    return bool(_IDENTIFYING.search(key.lower())) and not _NOT_IDENTIFYING.search(key.lower())


def is_last_use(key: str) -> bool:
    """Return True for a time that is absent if it never happened."""
    return bool(_LAST_USE.search(key.lower()))


def absence_means_no(field: Field, graph: Inspector) -> bool:
    key = field.key.lower()
    if key in _FLAGS or key in _OPTIONAL or _ENDED.search(key):
        return True
    # A flag that is never false, and that most nodes lack, marks the exceptions.
    found = graph.properties(field)
    marked = sum(profile.count for profile in found)
    examined = sum(profile.examined for profile in graph.profiles(field.owner))
    only_true = all(p.types == ["boolean"] and p.values == [True] for p in found)
    is_whole = all(profile.examined >= profile.count for profile in graph.profiles(field.owner))
    return is_whole and only_true and _FEWEST_MARKED <= marked < examined / 4
