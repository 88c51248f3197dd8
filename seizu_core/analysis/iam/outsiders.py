"""This module finds what someone who has no tie to the accounts can do."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct

from seizu_core.analysis.iam import patterns
from seizu_core.analysis.iam.catalog import Action, action_named
from seizu_core.analysis.iam.context import FROM_OUTSIDE, RequestContext
from seizu_core.analysis.iam.estate import ANONYMOUS, Estate, Principal, Resource
from seizu_core.analysis.iam.evaluator import Verdict, evaluate
from seizu_core.analysis.iam.patterns import OTHER
from seizu_core.analysis.iam.policy import Policy
from seizu_core.analysis.iam.scopes import ArnScope, Outcome, decide
from seizu_core.analysis.iam.truth import MAYBE, UNKNOWN, Truth
from seizu_core.analysis.iam.variables import Value


class _Issuer(Struct, frozen=True):
    """This identity provider gives tokens to anyone who signs up."""

    who: str
    owner_claims: Mapping[str, str]
    """These claims name the token's owner. In each form, `{}` stands for the owner's name."""
    is_audience_fixed: bool = False
    """This is True if `aud` names the application, and so is not the caller's to choose."""


_ISSUERS = {
    "token.actions.githubusercontent.com": _Issuer(
        "any GitHub repository",
        {
            "sub": "repo:{}/*",
            "repository": "{}/*",
            "repository_owner": "{}",
            "job_workflow_ref": "{}/*",
            "actor": "{}",
            "actor_id": "{}",
            "repository_id": "{}",
            "repository_owner_id": "{}",
            "enterprise_id": "{}",
        },
    ),
    "gitlab.com": _Issuer(
        "any GitLab project",
        {"sub": "project_path:{}/*", "namespace_id": "{}", "project_id": "{}"},
    ),
    "app.terraform.io": _Issuer("any HCP Terraform organization", {"sub": "organization:{}:*"}),
    "agent.buildkite.com": _Issuer("any Buildkite organization", {"sub": "organization:{}:*"}),
    "accounts.google.com": _Issuer(
        "any Google account", {"sub": "{}", "email": "{}"}, is_audience_fixed=True
    ),
    "cognito-identity.amazonaws.com": _Issuer(
        "any Cognito identity pool", {"sub": "{}"}, is_audience_fixed=True
    ),
    "graph.facebook.com": _Issuer("any Facebook user", {"id": "{}"}, is_audience_fixed=True),
    "www.amazon.com": _Issuer("any Amazon user", {"user_id": "{}"}, is_audience_fixed=True),
}
_AUDIENCES = ("aud", "oaud", "app_id")


class Entry(NamedTuple):
    """This is a way for an outsider to assume a role."""

    truth: Truth
    who: str
    provider: str
    """This names the identity provider, and is empty for any AWS account."""
    verdict: Verdict


def outsider_access(
    estate: Estate, action: Action, scope: ArnScope, context: RequestContext
) -> tuple[Principal, Outcome]:
    """Return the most that an anonymous caller, or else any AWS account, can do from outside."""
    tried = [
        (caller, decide(caller, action, scope, context.having(place)))
        for caller in (ANONYMOUS, estate.stranger())
        for place in FROM_OUTSIDE
    ]
    return max(tried, key=lambda each: each[1].best.truth)


def names_everyone(resource: Resource) -> bool:
    """Return False if it is plain that the resource's policy and ACL grant outsiders nothing."""
    if resource.acl or (resource.policy and resource.policy.problem):
        return True
    return any(
        each.allows and (not each.principals or each.principals.is_anyone or each.not_principal)
        for each in resource.statements
    )


def organization_key(resource: Resource, action: Action) -> str:
    """Return the condition key by which the resource's policy allows a whole organization."""
    keys = (
        condition.written_key
        for statement in (resource.policy.about(action.key) if resource.policy else ())
        for condition in statement.conditions
        if statement.allows and condition.key.startswith("aws:principalorg")
    )
    return next(keys, "")


def role_entries(estate: Estate, role: Resource, context: RequestContext) -> list[Entry]:
    """Return the ways in which anyone at all can assume a role, the surest first."""
    found = []
    if role.policy is None or names_everyone(role):
        action = action_named("sts:AssumeRole")
        verdict = outsider_access(estate, action, ArnScope.of(role, action), context)[1].best
        found.append(Entry(verdict.truth, "any AWS account", "", verdict))
    for provider in named_principals(estate, role):
        if provider.kind == "oidc" and provider.name in _ISSUERS:
            found.append(_web_entry(provider, role, context))
    return sorted((entry for entry in found if entry.truth), key=lambda entry: -entry.truth)


def named_principals(estate: Estate, resource: Resource) -> list[Principal]:
    """Return those that the Allow statements of a resource's policy and ACL name."""
    texts: set[str] = set()
    for policy in (resource.policy, resource.acl):
        for statement in policy.statements if policy else ():
            if not (statement.allows and statement.principals) or statement.not_principal:
                continue
            named = statement.principals
            texts |= named.accounts | named.arns | named.others
            for condition in statement.conditions if named.is_anyone else ():
                if condition.key in ("aws:principalarn", "aws:principalaccount"):
                    texts.update(_callers_in(condition.values))
    # The unique id of a deleted user or role stands in its place, and matches no one.
    live = (text for text in texts if not text.startswith(("http://", "AIDA", "AROA")))
    found = {principal.arn: principal for principal in map(estate.principal_named, live)}
    return [found[arn] for arn in sorted(found)]


def _callers_in(values: tuple[str, ...]) -> Iterator[str]:
    for value in values:
        account = value.split(":")[4] if value.count(":") >= 5 else value
        if account.isdigit():
            yield account if patterns.has_wildcard(value) or "${" in value else value


def _web_entry(provider: Principal, role: Resource, context: RequestContext) -> Entry:
    issuer = _ISSUERS[provider.name]
    assert role.policy is not None
    action = action_named("sts:AssumeRoleWithWebIdentity")
    verdicts = [
        evaluate(provider, action, role, role.arn, context.having({**FROM_OUTSIDE[0], **token}))
        for token in _tokens(provider.name, issuer, role.policy)
    ]
    best = max(verdicts, key=lambda verdict: verdict.truth)
    truth = best.truth if role.is_policy_whole else min(best.truth, UNKNOWN)
    if not truth and provider.name.startswith("cognito") and _admits_guests(provider, role.policy):
        return Entry(MAYBE, "any guest of its Cognito identity pool", provider.arn, best)
    return Entry(truth, issuer.who, provider.arn, best)


def _tokens(host: str, issuer: _Issuer, policy: Policy) -> Iterator[dict[str, Value]]:
    """Yield the claims of tokens that a stranger could get, made to fit each statement."""
    plain: dict[str, Value] = {f"{host}:{claim}": (OTHER,) for claim in _AUDIENCES}
    for claim, form in issuer.owner_claims.items():
        plain[f"{host}:{claim}"] = (patterns.sample(form.format(OTHER)),)
    if host.startswith("cognito"):
        plain[f"{host}:amr"] = ("authenticated", "unauthenticated")
    yield plain
    for statement in policy.statements:
        token = dict(plain)
        for condition in statement.conditions if statement.allows else ():
            claim = condition.key.removeprefix(f"{host}:")
            is_like = condition.test.endswith("like")
            for value in () if condition.is_negated else condition.values:
                wanted = value if is_like else patterns.escaped(value)
                if claim in _AUDIENCES and not issuer.is_audience_fixed:
                    token[condition.key] = (patterns.sample(wanted),)
                elif fitted := _strangers_claim(issuer.owner_claims.get(claim), wanted):
                    token[condition.key] = (fitted,)
        yield token


def _strangers_claim(form: str | None, wanted: str) -> str:
    """Return a value that fits the pattern, with an owner whose name anyone could register."""
    if form is None:
        return ""
    before, _, after = form.partition("{}")
    for part in patterns.intersection(f"{before}*{after}", wanted):
        value = patterns.sample(part)
        owner = value.removeprefix(before)
        if OTHER in (owner.partition(after[0])[0] if after else owner.rpartition("@")[2]):
            return value
    return ""


def _admits_guests(provider: Principal, policy: Policy) -> bool:
    return any(
        condition.key == f"{provider.name}:amr" and "unauthenticated" in condition.values
        for statement in policy.statements
        for condition in statement.conditions
        if statement.allows and not condition.is_negated
    )
