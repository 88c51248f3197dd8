"""This module decides one request, by AWS's policy evaluation logic."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple

from msgspec import Struct

from seizu_core.analysis.bulk import grouped
from seizu_core.analysis.iam.catalog import Action
from seizu_core.analysis.iam.conditions import telling_values
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import Principal, Resource
from seizu_core.analysis.iam.policy import Policy, PolicyStatement, Principals
from seizu_core.analysis.iam.rules import TRUST_ACTIONS, built_in
from seizu_core.analysis.iam.truth import MAYBE, NO, UNKNOWN, YES, Truth, truth_of
from seizu_core.analysis.iam.variables import Lookup

AUTHENTICATED_USERS = "http://acs.amazonaws.com/groups/global/AuthenticatedUsers"

_WITHOUT_ACCOUNT = ("anonymous", "service", "saml", "oidc", "canonical_user")
# Beyond this many combinations of open keys, the answer stays `conditional`.
_CASES = 512


class StatementMatch(NamedTuple):
    """This statement applies to the request, or may."""

    layer: str
    """This is `identity`, `boundary`, or whom a resource policy names: `self`, `role` (which a
    boundary limits), `account` or `anyone`."""
    statement: PolicyStatement
    truth: Truth
    group: str = ""


class Verdict(Struct):
    truth: Truth
    matches: list[StatementMatch] = []
    unreadable: list[Policy] = []
    rule: str = ""
    """This says which rule of AWS's decided, or what was missing for an allow."""
    open_keys: Sequence[str] = ()
    has_own_grant: bool = False
    """This is True if something allows it besides a statement for everyone."""

    def allowed_by(self, layer: str) -> Truth:
        best = NO
        for match in self.matches:
            if match.layer == layer and match.statement.allows and match.truth > best:
                best = match.truth
        return best

    @property
    def denial(self) -> Truth:
        return max((m.truth for m in self.matches if not m.statement.allows), default=NO)


def evaluate(
    principal: Principal, action: Action, resource: Resource, arn: str, context: RequestContext
) -> Verdict:
    """Decide a request for `arn`, which is the resource or, as an object is, a part of it."""
    if rule := built_in(principal, action, resource, arn):
        return Verdict(truth_of(rule[0]), rule=rule[1])
    verdict = _once(principal, action, resource, arn, context)
    if verdict.truth is not MAYBE:
        return verdict
    lookup = partial(context.value, principal, resource)
    undecided = [match.statement for match in verdict.matches if match.truth is MAYBE]
    keys = {key for statement in undecided for key in statement.context_keys()}
    verdict.open_keys = sorted(key for key in keys if not isinstance(lookup(key.lower()), tuple))
    outcomes = set()
    for case in _cases(undecided, lookup):
        outcomes.add(_once(principal, action, resource, arn, context.having(case)).truth)
        if outcomes not in ({YES}, {NO}):
            return verdict
    if outcomes:
        verdict.truth, verdict.open_keys = outcomes.pop(), ()
        verdict.rule = "the conditions give this result whatever the request holds"
    return verdict


def _cases(
    statements: list[PolicyStatement], lookup: Lookup
) -> Iterator[dict[str, tuple[str, ...]]]:
    """Yield values for the open keys that several conditions test, which are not independent."""
    by_key = grouped((each.key, each) for statement in statements for each in statement.conditions)
    choices = {
        key: values
        for key, conditions in by_key.items()
        if len(conditions) > 1 and lookup(key) is None and (values := telling_values(conditions))
    }
    if choices and prod(map(len, choices.values())) <= _CASES:
        for case in product(*choices.values()):
            yield dict(zip(choices, case, strict=True))


def resource_policies(resource: Resource, action: Action) -> list[Policy]:
    if resource.kind == "role" and action.key not in TRUST_ACTIONS:
        return []
    return [policy for policy in (resource.policy, resource.acl) if policy]


def needs_own_policy(resource: Resource, action: Action) -> bool:
    """Return True if no identity policy can allow this unless the resource's policy does."""
    if resource.kind == "role":
        return action.key in TRUST_ACTIONS
    return resource.kind == "key" and action.key.startswith("kms:")


def _once(
    principal: Principal, action: Action, resource: Resource, arn: str, context: RequestContext
) -> Verdict:
    lookup = partial(context.value, principal, resource)
    verdict = Verdict(NO)
    own = [("identity", policy, group) for policy, group in principal.attachments or ()]
    if principal.boundary:
        own.append(("boundary", principal.boundary, ""))
    for layer, policy, group in own:
        if policy.problem:
            verdict.unreadable.append(policy)
        for statement in policy.about(action.key):
            if truth := statement.applies(arn, lookup):
                verdict.matches.append(StatementMatch(layer, statement, truth, group))
    for policy in resource_policies(resource, action):
        if policy.problem:
            verdict.unreadable.append(policy)
        for statement in policy.about(action.key):
            layer, named = _names(statement, principal, resource)
            if named and (truth := min(named, statement.applies(arn, lookup))):
                verdict.matches.append(StatementMatch(layer, statement, truth))
    allowed, verdict.rule = _allowed(verdict, principal, action, resource)
    verdict.truth = min(allowed, verdict.denial.negated, UNKNOWN if verdict.unreadable else YES)
    return verdict


def _allowed(
    verdict: Verdict, principal: Principal, action: Action, resource: Resource
) -> tuple[Truth, str]:
    """Return whether the Allow statements suffice, and if not, what is missing."""
    unread = {policy.kind for policy in verdict.unreadable}
    direct = max(verdict.allowed_by("self"), verdict.allowed_by("anyone"))
    has_no_trust = resource.kind == "role" and not (resource.policy or resource.is_policy_whole)
    if unread - {"identity"} or (has_no_trust and action.key in TRUST_ACTIONS):
        direct = max(direct, UNKNOWN)
    own = "the role's trust policy" if resource.kind == "role" else f"the {resource.kind}'s policy"
    verdict.has_own_grant = bool(verdict.allowed_by("self"))
    if principal.kind in _WITHOUT_ACCOUNT:
        return direct, "" if direct else f"{own} does not allow it"
    identity, boundary = _own_allows(verdict, principal)
    as_role, as_account = verdict.allowed_by("role"), verdict.allowed_by("account")
    by_identity = as_account if principal.attachments is None else identity
    verdict.has_own_grant |= bool(boundary and (as_role or by_identity))
    is_foreign = _is_foreign(principal, resource)
    if resource.kind == "key" and not resource.is_policy_whole and not is_foreign:
        as_account = YES  # As the default key policy has it.
    if is_foreign:
        needed = {
            "no identity policy allows it, as one must for another account's resource": identity,
            f"{own} does not allow it, as it must for another account": max(
                direct, as_role, as_account
            ),
        }
        direct = NO
    elif needs_own_policy(resource, action):
        needed = {
            f"{own} does not allow it": max(as_role, as_account),
            "no identity policy allows it": max(as_role, min(as_account, identity)),
        }
    else:
        needed = {"no policy allows it": max(as_role, identity)}
    needed["the permissions boundary does not allow it"] = boundary
    allowed = max(direct, min(needed.values()))
    if allowed and principal.kind == "root" and not is_foreign:
        return allowed, "the root user needs no policy in its own account"
    return allowed, "" if allowed else next(why for why, truth in needed.items() if not truth)


def _is_foreign(principal: Principal, resource: Resource) -> bool:
    return resource.account not in (principal.account, "aws")


def _own_allows(verdict: Verdict, principal: Principal) -> tuple[Truth, Truth]:
    identity = YES if principal.attachments is None else verdict.allowed_by("identity")
    if verdict.unreadable and any(policy.problem for policy in principal.policies):
        identity = max(identity, UNKNOWN)
    if principal.boundary is None:
        return identity, YES
    return identity, UNKNOWN if principal.boundary.problem else verdict.allowed_by("boundary")


def _names(
    statement: PolicyStatement, principal: Principal, resource: Resource
) -> tuple[str, Truth]:
    """Return as what a statement of the resource's policy names the principal, and if it does."""
    is_void = resource.is_restricted and statement.allows and statement.policy.kind == "resource"
    if is_void and principal.kind != "service" and _is_foreign(principal, resource):
        return "", NO
    named = statement.principals
    if named is None:
        return "anyone", UNKNOWN
    if statement.not_principal:
        if principal.boundary and not statement.allows:  # AWS makes no exception for these.
            return "anyone", YES
        return "anyone", _is_excepted(named, principal, resource).negated
    if principal.arn in named.arns or principal.arn in named.others:
        is_session_named = principal.session and _names_session(named, principal) is YES
        return "role" if principal.kind == "role" and not is_session_named else "self", YES
    if named.is_anyone:
        return "anyone", YES
    return _names_indirectly(named, principal)


def _names_indirectly(named: Principals, principal: Principal) -> tuple[str, Truth]:
    if principal.kind in _WITHOUT_ACCOUNT:
        return "", NO
    if AUTHENTICATED_USERS in named.others:
        return "anyone", YES
    session = _names_session(named, principal)
    if principal.account in named.accounts and session is not YES:
        return "account", YES
    return "self", session


def _names_session(named: Principals, principal: Principal) -> Truth:
    if principal.kind != "role":
        return NO
    prefix = f":sts::{principal.account}:assumed-role/{principal.name}/"
    sessions = [arn.rpartition("/")[2] for arn in named.arns if prefix in arn]
    if principal.session:
        return truth_of(principal.session in sessions)
    return MAYBE if sessions else NO


def _is_excepted(named: Principals, principal: Principal, resource: Resource) -> Truth:
    """Return whether NotPrincipal spares it, which takes its account, role and session."""
    if named.is_anyone or principal.arn in named.others:
        return YES
    if principal.kind == "root":
        return truth_of(principal.account in named.accounts)
    if principal.arn not in named.arns:
        return NO
    is_account_spared = principal.account in named.accounts or not _is_foreign(principal, resource)
    if principal.kind == "role" and principal.session:
        return min(_names_session(named, principal), YES if is_account_spared else MAYBE)
    return YES if is_account_spared and principal.kind != "role" else MAYBE
