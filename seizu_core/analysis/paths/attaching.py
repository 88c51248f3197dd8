"""This module finds the policies besides AdministratorAccess that make their holder an admin."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from seizu_core.analysis.iam import patterns
from seizu_core.analysis.iam.administrators import admin_verdict
from seizu_core.analysis.iam.catalog import action_named
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import AttachedPolicy, Estate, Principal, Resource
from seizu_core.analysis.iam.evaluator import evaluate
from seizu_core.analysis.iam.policy import CURRENT_VERSION, Policy
from seizu_core.analysis.iam.scopes import named_patterns
from seizu_core.analysis.iam.truth import YES, Truth

_ALL_OF_IAM = {
    "Version": CURRENT_VERSION,
    "Statement": [{"Effect": "Allow", "Action": "iam:*", "Resource": "*"}],
}


def existing_policies(estate: Estate, holder: Principal, context: RequestContext) -> Iterator[str]:
    """Yield the ARN of each that has admin rights, or lets the holder write its own policy."""
    known = (*estate.of_kind("policy", holder.account), *estate.of_kind("policy", "aws"))
    policies = [estate.policies[each.arn] for each in known]
    # Every account has this one, though a graph has it only if it is in use.
    arn = f"arn:{estate.partition}:iam::aws:policy/IAMFullAccess"
    policies.append(Policy(arn, "IAMFullAccess", _ALL_OF_IAM))
    write = action_named(f"iam:Put{holder.kind}Policy")
    for policy in policies:
        alone = replace(holder, attachments=(AttachedPolicy(policy),), boundary=None)
        given = replace(holder, attachments=(*(holder.attachments or ()), AttachedPolicy(policy)))
        verdicts = (
            admin_verdict(estate, alone, context),
            evaluate(given, write, estate.resources[holder.arn], holder.arn, context),
        )
        if any(verdict.truth is YES for verdict in verdicts):
            yield policy.id


def new_policies(
    estate: Estate, principal: Principal, tested: Sequence[str], context: RequestContext
) -> Iterator[tuple[str, Truth]]:
    """Yield ARNs that the `tested` patterns tell apart, each with whether it can create that."""
    create, account = action_named("iam:CreatePolicy"), principal.account
    named = named_patterns(principal, create, Resource("*", "*", "resource", account), context)
    any_policy = f"arn:{estate.partition}:iam::{account}:policy/?*"
    for arn in patterns.samples(any_policy, [*tested, *map(str, named)]):
        if arn not in estate.resources:
            resource = Resource(arn, arn, "resource", account)
            yield arn, evaluate(principal, create, resource, arn, context).truth
