"""This module answers `can` and `who-can`."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from seizu_core.analysis.answers import ANYONE, AwsEntity, CanAnswer, Grant, Reason, WhoCanAnswer
from seizu_core.analysis.iam import explaining
from seizu_core.analysis.iam.arns import account_of, parse_arn
from seizu_core.analysis.iam.catalog import Action
from seizu_core.analysis.iam.conditions import MalformedError, as_texts
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import ANONYMOUS, Estate, Principal, Resource
from seizu_core.analysis.iam.evaluator import resource_policies
from seizu_core.analysis.iam.explaining import Unseen, grant, hidden_grant
from seizu_core.analysis.iam.names import find_action, find_principal, find_scope, resources_for
from seizu_core.analysis.iam.outsiders import (
    named_principals,
    names_everyone,
    organization_key,
    role_entries,
)
from seizu_core.analysis.iam.rules import TRUST_ACTIONS, built_in
from seizu_core.analysis.iam.scopes import ArnScope, Outcome, decide
from seizu_core.analysis.iam.truth import MAYBE, NO, UNKNOWN, YES, Truth
from seizu_core.analysis.iam.variables import Value
from seizu_core.util.errors import NotFoundError, UsageError


def given_keys(context: Mapping[str, Any]) -> dict[str, Value]:
    """Return a user's context keys. `null` and an empty list both say that a key is absent."""
    found: dict[str, Value] = {}
    for key, value in context.items():
        try:
            found[key.strip().lower()] = () if value is None else as_texts(value)
        except MalformedError:
            raise UsageError(
                f"The context key {key} has a value that a request cannot hold.",
                hint="Give text, a number, true, false, a list of those, or null.",
            ) from None
    return found


def can(
    estate: Estate,
    principal_text: str,
    action_text: str,
    resource: str | None,
    context: RequestContext,
) -> CanAnswer:
    action = find_action(estate, action_text)
    callers = [ANONYMOUS, estate.stranger()]
    if principal_text != ANYONE:
        callers = [find_principal(estate, principal_text)]
    answers = [_can(estate, caller, action, resource, context) for caller in callers]
    return max(answers, key=lambda each: each[0])[1]


def _can(
    estate: Estate, principal: Principal, action: Action, text: str | None, context: RequestContext
) -> tuple[Truth, CanAnswer]:
    is_literal = context.is_complete and text is not None
    is_ours = principal.attachments is not None or principal.kind == "root"
    home = principal.account if is_ours else next(iter(estate.accounts), "")
    scope = find_scope(estate, text, action, home, is_literal=is_literal)
    resource, unseen = scope.resource, Unseen(estate)
    if not is_ours and not resource.id and principal.kind in ("user", "role"):
        raise NotFoundError(
            f"The graph has neither {principal.arn} nor that resource.",
            hint="Import the account that holds the principal.",
        )
    needed = _missing_own_policy(scope, action)
    if needed and context.is_complete:
        scope = replace(scope, resource=replace(resource, kind=needed))
    outcome = decide(principal, action, scope, context)
    truth, only = outcome.overall, list(outcome.only)
    because = explaining.reasons(outcome.best)
    if outcome.worst.truth is not outcome.best.truth and outcome.worst.denial:
        because += [each for each in explaining.reasons(outcome.worst) if each not in because]
    if resource.arn == "*" and not scope.is_literal and not truth:
        for named, granted in _granted_by_name(estate, principal, action, context):
            truth, only = MAYBE, [*only, named.arn]
            because = [r for r in because if r.kind != "rule"] + explaining.reasons(granted.best)
    unseen.add_verdict(outcome.best, principal)
    truth = _with_unseen_policy(truth, outcome, principal, action, scope, unseen)
    if resource.blocked:
        because.append(Reason(kind="rule", effect="Deny", text=resource.blocked))
    return truth, CanAnswer(
        decision=truth.decision,
        principal=principal.entity(),
        action=action.name,
        resource=_entity(scope),
        because=because,
        only=only,
        examined=1,
        **unseen.fields(),
    )


def _with_unseen_policy(
    truth: Truth,
    outcome: Outcome,
    principal: Principal,
    action: Action,
    scope: ArnScope,
    unseen: Unseen,
) -> Truth:
    """Return `unknown` where a resource's policy, which the graph lacks, would decide."""
    resource = scope.resource
    if outcome.best.denial is YES or built_in(principal, action, resource, scope.arns[0]):
        return truth
    if truth and (kind := _missing_own_policy(scope, action)):
        unseen.gap(f"the graph lacks this {kind}, whose own policy must allow the request too")
        return UNKNOWN
    if not resource.id and resource.arn != "*":
        unseen.note(f"the graph lacks {resource.arn}, so it is judged as one with no policy")
    clause = hidden_grant(resource, action)
    if clause and truth > UNKNOWN:
        unseen.note(clause)
        return truth
    unseen.add_resource(resource, action)
    return UNKNOWN if clause else truth


def _missing_own_policy(scope: ArnScope, action: Action) -> str:
    """Return `role` or `key` for one that the graph lacks, if only its policy could allow this."""
    parts = parse_arn(scope.resource.arn)
    if scope.resource.id or parts is None or not scope.is_literal:
        return ""
    if action.key in TRUST_ACTIONS and parts.resource.startswith("role/"):
        return "role"
    return "key" if action.service == "kms" and parts.resource.startswith("key/") else ""


def _entity(scope: ArnScope) -> AwsEntity:
    resource = scope.resource
    if resource.arn == "*" or not scope.arns[0].startswith(f"{resource.arn}/"):
        return resource.entity()
    name = resource.name + scope.arns[0].removeprefix(resource.arn)
    return AwsEntity(id=scope.arns[0], name=name, kind="object", account=resource.account)


def _granted_by_name(
    estate: Estate, principal: Principal, action: Action, context: RequestContext
) -> Iterator[tuple[Resource, Outcome]]:
    holders = (each for each in estate.resources.values() if resource_policies(each, action))
    for resource in resources_for(action, holders):
        outcome = decide(principal, action, ArnScope.of(resource, action), context)
        if outcome.best.truth > UNKNOWN:
            yield resource, outcome


def who_can(
    estate: Estate,
    action: Action,
    text: str | None,
    context: RequestContext,
    *,
    any_part: bool = False,
) -> WhoCanAnswer:
    """List who has the access. With `any_part`, some of a bucket's objects count in full."""
    scope = find_scope(estate, text, action, "")
    resource, unseen = scope.resource, Unseen(estate)
    owner = resource.account or account_of(resource.arn)
    owner = owner if owner in estate.accounts else ""
    unseen.require_iam(owner or None)
    if resource.id:
        unseen.add_resource(resource, action)
        grants = list(_grants(estate, action, scope, context, unseen, any_part))
    else:
        grants = _grants_by_identity(estate, action, text, owner, context, unseen)
    return WhoCanAnswer(
        principals=sorted(grants, key=lambda each: (each.id != ANYONE, each.name, each.id)),
        action=action.name,
        resource=_entity(scope),
        examined=len(estate.actors()),
        **unseen.fields(),
    )


def _grants(
    estate: Estate,
    action: Action,
    scope: ArnScope,
    context: RequestContext,
    unseen: Unseen,
    any_part: bool,
) -> Iterator[Grant]:
    """Yield who has access. Those who have it only because everyone does are left to `*`."""
    resource = scope.resource
    tried = [(c, decide(c, action, scope, context)) for c in (ANONYMOUS, estate.stranger())]
    anyone, public = max(tried, key=lambda each: each[1].best.truth)
    if public.best.truth:
        unseen.add_verdict(public.best, anyone)
        yield grant(anyone.entity(), public, any_part)
    elif action.key == "sts:assumerolewithwebidentity" and resource.kind == "role":
        entries = [entry for entry in role_entries(estate, resource, context) if entry.provider]
        for entry in entries[:1]:
            entity = AwsEntity(id=ANYONE, name=entry.who, kind="anyone")
            decision = entry.truth.decision
            yield Grant(**entity.model_dump(), decision=decision, via=explaining.via(entry.verdict))
    if not public.best.truth and (key := organization_key(resource, action)):
        unseen.note(f"its policy also lets in, by {key}, accounts that may not be in the graph")
    for principal in _candidates(estate, resource, action):
        outcome = decide(principal, action, scope, context)
        best = outcome.best
        has_own_doubt = any(policy.kind == "identity" for policy in best.unreadable)
        if best.truth > public.best.truth or (best.truth and (best.has_own_grant or has_own_doubt)):
            unseen.add_verdict(best, principal)
            yield grant(principal.entity(), outcome, any_part)


def _candidates(estate: Estate, resource: Resource, action: Action) -> list[Principal]:
    named = named_principals(estate, resource) if resource_policies(resource, action) else []
    outside = [each for each in named if not estate.has_iam(each.account) or each.is_provider]
    if names_everyone(resource) or resource.account == "aws":
        return estate.actors() + outside
    accounts = sorted({resource.account, *(each.account for each in named)})
    return [actor for account in accounts for actor in estate.actors(account)] + outside


def _grants_by_identity(
    estate: Estate,
    action: Action,
    text: str | None,
    owner: str,
    context: RequestContext,
    unseen: Unseen,
) -> list[Grant]:
    """Return who has access to a resource that the graph lacks, or to none in particular."""
    found = {}
    scope = find_scope(estate, text, action, owner)
    is_for_any = scope.resource.arn == "*"
    if not is_for_any:
        clause = f"the graph lacks {scope.resource.arn}, and so any policy of its own"
        unseen.gap(clause, "Sync its service with Cartography, or check the ARN.")
    for account in [owner] if owner else estate.accounts:
        in_account = replace(scope, resource=replace(scope.resource, account=account))
        for principal in estate.actors(account):
            outcome = decide(principal, action, in_account, context)
            if outcome.best.truth:
                unseen.add_verdict(outcome.best, principal)
                found[principal.arn] = grant(principal.entity(), outcome, any_part=False)
    if is_for_any and action.forms:
        _add_named_grants(estate, action, context, unseen, found)
    return list(found.values())


def _add_named_grants(
    estate: Estate, action: Action, context: RequestContext, unseen: Unseen, found: dict[str, Grant]
) -> None:
    """Add those to whom only some resource's own policy gives the action."""
    with_identity = set(found)
    hidden = []
    for resource in resources_for(action, estate.resources.values()):
        if hidden_grant(resource, action):
            hidden.append(resource.name)
        if not resource_policies(resource, action):
            continue
        callers = [c for c in named_principals(estate, resource) if c.arn not in with_identity]
        callers = [c for c in callers if c.kind != "account" or not estate.has_iam(c.account)]
        if names_everyone(resource):
            callers.append(estate.stranger())
        for caller in callers:
            best = decide(caller, action, ArnScope.of(resource, action), context).best
            if best.truth is not NO:
                unseen.add_verdict(best, caller)
                entity = caller.entity()
                earlier = found.get(entity.id)
                found[entity.id] = Grant(
                    **entity.model_dump(),
                    decision=min(best.truth, MAYBE).decision,
                    via=(earlier.via if earlier else []) + explaining.via(best),
                    only=[*(earlier.only if earlier else ()), resource.arn],
                )
    if hidden:
        unseen.gap(f"the graph lacks the own policy of {explaining.listed(hidden)}")
    if action.service == "s3":
        unseen.require_buckets(None)
