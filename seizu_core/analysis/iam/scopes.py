"""This module decides a request for many resources at once, such as every object in a bucket."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.iam import patterns
from seizu_core.analysis.iam.arns import Arn, is_account_id, parse_arn
from seizu_core.analysis.iam.catalog import Action
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import Principal, Resource
from seizu_core.analysis.iam.evaluator import Verdict, evaluate, resource_policies
from seizu_core.analysis.iam.truth import MAYBE, NO, UNKNOWN, Truth


class ArnScope(Struct, frozen=True):
    """A question is about these ARNs, which share one resource's policy and tags."""

    resource: Resource
    arns: tuple[str, ...]
    """These are patterns, unless `is_literal`."""
    is_literal: bool = False

    @classmethod
    def of(cls, resource: Resource, action: Action) -> "ArnScope":
        """Return the resource, or for an action on objects, those in the bucket."""
        if resource.kind == "bucket" and not action.takes(resource.arn):
            return cls(resource, (f"{resource.arn}/*",))
        return cls(resource, (resource.arn,), is_literal=True)

    @classmethod
    def any_in(cls, account: str, action: Action, partition: str) -> "ArnScope":
        """Return every resource of the types that the action takes, without their policies."""
        resource = Resource("*", "*", "resource", account)
        if action.key == "s3:listallmybuckets":  # S3 asks for it so, and AWS's examples grant that.
            return cls(resource, (f"arn:{partition}:s3:::*",), is_literal=True)
        if not action.forms:
            return cls(resource, ("*",), is_literal=True)
        forms = tuple(str(form._replace(partition=partition)) for form in action.forms)
        return cls(resource, forms)


class Outcome(Struct, frozen=True):
    best: Verdict
    """This is the verdict for the part that is most allowed."""
    worst: Verdict
    only: tuple[str, ...] = ()
    """If the parts differ, only these are allowed."""

    @property
    def overall(self) -> Truth:
        """Return the result, which is conditional if it depends on the part asked for."""
        if self.best.truth is self.worst.truth or self.best.truth is UNKNOWN:
            return self.best.truth
        return MAYBE


def decide(
    principal: Principal, action: Action, scope: ArnScope, context: RequestContext
) -> Outcome:
    if scope.is_literal:
        verdict = evaluate(principal, action, scope.resource, scope.arns[0], context)
        return Outcome(verdict, verdict)
    start = patterns.literal_start(scope.arns[0]) if len(scope.arns) == 1 else ""
    named = named_patterns(principal, action, scope.resource, context, start)
    others = (each.account for each in named if is_account_id(each.account))
    accounts = list(dict.fromkeys((scope.resource.account, *others)))
    verdicts = {
        arn: evaluate(principal, action, _part(scope.resource, arn), arn, context)
        for pattern in scope.arns
        for arn in sample_arns(pattern, named, accounts)
    }
    best = max(verdicts.values(), key=lambda verdict: verdict.truth)
    worst = min(verdicts.values(), key=lambda verdict: verdict.truth)
    if worst.truth is not NO or best.truth is NO:
        return Outcome(best, worst)
    return Outcome(best, worst, _allowed_parts(verdicts, [*scope.arns, *map(str, named)]))


def _part(resource: Resource, arn: str) -> Resource:
    return resource if resource.id else replace(resource, arn=arn)


def _allowed_parts(verdicts: dict[str, Verdict], named: list[str]) -> tuple[str, ...]:
    """Describe the allowed ARNs with the patterns that the question and the policies hold."""
    allowed = {arn for arn, verdict in verdicts.items() if verdict.truth}
    matched = {
        pattern: {arn for arn in verdicts if patterns.matches(pattern, arn)}
        for pattern in dict.fromkeys(named)
    }
    parts, left = [], set(allowed)
    while left:
        # Each time, the pattern that holds the least that is denied, and the most that is left.
        useful = (pattern for pattern, arns in matched.items() if arns & left)
        part = min(useful, key=lambda p: (len(matched[p] - allowed), -len(matched[p] & left)))
        left -= matched[part]
        holes = [p for p, arns in matched.items() if arns & matched[part] and not arns & allowed]
        parts.append(f"{part} except {', '.join(holes)}" if holes else part)
    return tuple(sorted(map(patterns.unescaped, parts)))


def named_patterns(
    principal: Principal,
    action: Action,
    resource: Resource,
    context: RequestContext,
    start: str = "",
) -> list[Arn]:
    """Return the resources that the statements name, of those that could have this start."""
    policies = principal.policies + resource_policies(resource, action)
    if principal.boundary:
        policies.append(principal.boundary)
    lookup = partial(context.value, principal, resource)
    return [
        parts
        for policy in policies
        for statement in policy.about(action.key)
        for pattern, _ in statement.resource_patterns(lookup)
        if patterns.may_start_alike(pattern, start)
        and (parts := parse_arn(pattern + ":*" * (5 - pattern.count(":"))))
    ]


def sample_arns(pattern: str, named: list[Arn], accounts: list[str]) -> Iterator[str]:
    """Yield an ARN from each part of `pattern` that the named patterns tell apart."""
    form = parse_arn(pattern)
    if form is None:
        yield pattern
        return
    named = [each for each in named if patterns.matches(each.service, form.service)]
    if not patterns.has_wildcard(form.account):
        accounts = [form.account]
    if form.service == "s3" and "/" not in form.resource:  # A bucket's name holds no slash.
        named = [each for each in named if "/" not in each.resource]
    is_any_name = form.resource == "*" or form.resource.endswith(("/*", ":*"))
    names = f"{form.resource[:-1]}?*" if is_any_name else form.resource
    regions = "?*" if form.region == "*" else form.region
    for region in patterns.samples(regions, (each.region for each in named)):
        for owner in accounts:
            dividers = (
                each.resource
                for each in named
                if patterns.matches(each.region, region) and patterns.matches(each.account, owner)
            )
            for name in patterns.samples(names, dividers):
                yield str(form._replace(region=region, account=owner, resource=name))
