"""This module works out what a principal would be after a technique has changed its policies."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from seizu_core.analysis.iam.arns import account_of
from seizu_core.analysis.iam.estate import AttachedPolicy, Estate, Principal
from seizu_core.analysis.iam.loading import ADMINISTRATOR_ACCESS, inherited
from seizu_core.analysis.iam.policy import Policy
from seizu_core.analysis.iam.truth import UNKNOWN, YES, Truth

_EVERYTHING = Policy("a new policy", "a new policy", ADMINISTRATOR_ACCESS)
_OWN_TAG = "aws:principaltag/"
_MOST_VERSIONS = 5
"""AWS refuses a new version of a policy that has so many."""


class PolicyChange(NamedTuple):
    changed: str
    """This is the ARN of the user, role, group or policy that is edited."""
    result: Principal
    truth: Truth = YES
    doubt: str = ""


def fingerprint(principal: Principal) -> str:
    """Return text that differs between a principal and each of its changed forms."""
    policies = sorted({policy.id for policy in principal.policies})
    boundary = principal.boundary.id if principal.boundary else ""
    tags = sorted(f"{key}={value}" for key, value in (principal.tags or {}).items())
    return " ".join([*policies, "|", *sorted(principal.groups), "|", boundary, *tags])


def has_everything(principal: Principal) -> bool:
    """Return True if a change has given the principal a policy that allows everything."""
    return _EVERYTHING in principal.policies


def restraints(principal: Principal) -> frozenset[Policy | None]:
    """Return the boundary, and the policies that deny something."""
    return frozenset((principal.boundary, *filter(_denies, principal.policies)))


def _with(principal: Principal, *added: AttachedPolicy) -> Principal:
    return replace(principal, attachments=(*(principal.attachments or ()), *added))


def _overwritten(principal: Principal, group: str) -> Principal:
    """Replace its own inline policies, or those of a group, by one that allows everything."""
    kept = (a for a in principal.attachments or () if not (_is_inline(a) and a.group == group))
    return replace(principal, attachments=(*kept, AttachedPolicy(_EVERYTHING)))


def _is_inline(attachment: AttachedPolicy) -> bool:
    return "/inline_policy/" in attachment.policy.id


def _denies(policy: Policy) -> bool:
    return any(not statement.allows for statement in policy.statements)


def _attach_admin(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    yield PolicyChange(principal.arn, _with(principal, AttachedPolicy(_EVERYTHING)))


def _put_inline(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    yield PolicyChange(principal.arn, _overwritten(principal, group=""))


def _attach_admin_to_group(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    for group in principal.groups:
        yield PolicyChange(group, _with(principal, AttachedPolicy(_EVERYTHING)))


def _put_inline_in_group(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    for group in principal.groups:
        yield PolicyChange(group, _overwritten(principal, estate.principals[group].name))


def _join_group(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    for group in estate.of_kind("group", principal.account):
        if group.arn not in principal.groups:
            result = _with(principal, *inherited([estate.principals[group.arn]]))
            yield PolicyChange(group.arn, replace(result, groups=(*principal.groups, group.arn)))


def _leave_group(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    for arn in principal.groups:
        group = estate.principals[arn]
        if any(_denies(policy) for policy in group.policies):
            kept = tuple(each for each in principal.attachments or () if each.group != group.name)
            others = tuple(other for other in principal.groups if other != arn)
            yield PolicyChange(arn, replace(principal, attachments=kept, groups=others))


def _editable(estate: Estate, principal: Principal) -> list[Policy]:
    policies = [*principal.policies, principal.boundary]
    return [
        policy
        for policy in dict.fromkeys(policies)
        if policy and policy.id in estate.resources and account_of(policy.id) != "aws"
    ]


def _replaced(principal: Principal, old: Policy, new: Policy) -> Principal:
    attachments = (
        AttachedPolicy(new if policy is old else policy, group)
        for policy, group in principal.attachments or ()
    )
    boundary = new if principal.boundary is old else principal.boundary
    return replace(principal, attachments=tuple(attachments), boundary=boundary)


def _replace_version(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    for policy in _editable(estate, principal):
        yield PolicyChange(policy.id, _replaced(principal, policy, _EVERYTHING))


def _new_version(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    for change in _replace_version(estate, principal):
        if 1 + len(estate.other_versions.get(change.changed, ())) < _MOST_VERSIONS:
            yield change


def _other_version(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    for policy in _editable(estate, principal):
        if policy.id not in estate.other_versions:
            doubt = f"the other versions of the policy {policy.name} are not in the graph"
            yield PolicyChange(policy.id, _replaced(principal, policy, _EVERYTHING), UNKNOWN, doubt)
        for version in estate.other_versions.get(policy.id, ()):
            yield PolicyChange(policy.id, _replaced(principal, policy, version))


def _remove_boundary(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    if principal.boundary:
        yield PolicyChange(principal.arn, replace(principal, boundary=None))


def _without_denials(principal: Principal, *, inline: bool) -> Iterator[PolicyChange]:
    for each in principal.attachments or ():
        if not each.group and _is_inline(each) == inline and _denies(each.policy):
            kept = tuple(other for other in principal.attachments or () if other != each)
            yield PolicyChange(principal.arn, replace(principal, attachments=kept))


def _retag(estate: Estate, principal: Principal) -> Iterator[PolicyChange]:
    """Yield it with the tags that an Allow asks for, in its own policies or in a role's trust."""
    policies = principal.policies
    policies += [role.policy for role in estate.of_kind("role", principal.account) if role.policy]
    for statement in (each for policy in policies for each in policy.statements if each.allows):
        wanted = {
            condition.key.removeprefix(_OWN_TAG): condition.values[0]
            for condition in statement.conditions
            if condition.key.startswith(_OWN_TAG) and condition.values and not condition.is_negated
        }
        if wanted:
            tags = {**(principal.tags or {}), **wanted}
            yield PolicyChange(principal.arn, replace(principal, tags=tags))


CHANGES: dict[str, Callable[[Estate, Principal], Iterator[PolicyChange]]] = {
    "attach_admin": _attach_admin,
    "put_inline": _put_inline,
    "attach_admin_to_group": _attach_admin_to_group,
    "put_inline_in_group": _put_inline_in_group,
    "join_group": _join_group,
    "leave_group": _leave_group,
    "new_version": _new_version,
    "replace_version": _replace_version,
    "other_version": _other_version,
    "retag": _retag,
    "remove_boundary": _remove_boundary,
    "detach_denial": lambda _, principal: _without_denials(principal, inline=False),
    "delete_inline_denial": lambda _, principal: _without_denials(principal, inline=True),
}
