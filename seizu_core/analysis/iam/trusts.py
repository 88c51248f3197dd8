"""This module lists whom each role trusts."""

from collections.abc import Iterator

from msgspec.structs import replace

from seizu_core.analysis.answers import ANYONE, AwsEntity, Trust, TrustAnswer
from seizu_core.analysis.iam.catalog import action_named
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import Estate, Principal, Resource
from seizu_core.analysis.iam.evaluator import Verdict, evaluate
from seizu_core.analysis.iam.explaining import IMPORT_DETAILS, TRUST_NOTE, Unseen, listed
from seizu_core.analysis.iam.outsiders import Entry, named_principals, names_everyone, role_entries
from seizu_core.analysis.iam.truth import UNKNOWN, YES


def trust_verdict(trusted: Principal, role: Resource, context: RequestContext) -> Verdict:
    """Decide by the trust policy alone, as if the caller's own policies allowed everything."""
    caller = replace(trusted, attachments=None, boundary=None, session="")
    return evaluate(caller, action_named(trusted.assuming_action), role, role.arn, context)


def trusts(estate: Estate, account: str | None, context: RequestContext) -> TrustAnswer:
    unseen = Unseen(estate)
    unseen.require_iam(account)
    roles = estate.of_kind("role", account)
    found = [trust for role in roles for trust in _trusts_of(estate, role, context)]
    for trust in found:
        if trust.certainty == "unknown":
            unseen.gap(f"{trust.role.name}: {trust.why}", IMPORT_DETAILS)
    if not all(role.is_policy_whole for role in roles):
        unseen.note(TRUST_NOTE)
    return TrustAnswer(trusts=found, examined=len(roles), **unseen.fields())


def _trusts_of(estate: Estate, role: Resource, context: RequestContext) -> Iterator[Trust]:
    if role.policy is None or role.policy.problem:
        why = role.policy.problem if role.policy else "the graph does not record whom it trusts"
        yield Trust(
            role=role.entity(),
            trusted=AwsEntity(id="", name="not recorded", kind="unknown"),
            is_cross_account=True,
            is_external=True,
            is_open_to_anyone=True,
            certainty="unknown",
            condition_keys=None,
            why=why,
        )
        return
    entries = {entry.provider: entry for entry in role_entries(estate, role, context)}
    if names_everyone(role):
        yield from _trust_in_anyone(estate, role, entries.get(""), context)
    for trusted in named_principals(estate, role):
        verdict = trust_verdict(trusted, role, context)
        if verdict.truth:
            yield _trust(estate, role, trusted, verdict, entries.get(trusted.arn))


def _trust_in_anyone(
    estate: Estate, role: Resource, entry: Entry | None, context: RequestContext
) -> Iterator[Trust]:
    """Yield a trust in `*`. One limited to an organization still reaches other accounts."""
    verdict = entry.verdict if entry else trust_verdict(estate.stranger(), role, context)
    keys = _condition_keys(role, verdict)
    if not verdict.truth:
        starred = [s for s in role.statements if s.principals and s.principals.is_anyone]
        keys = sorted({key for each in starred if each.allows for key in each.context_keys()})
        if not any(key.lower().startswith("aws:principalorg") for key in keys):
            return
    limit = f", depending on {listed(keys)}" if keys and verdict.truth is not YES else ""
    yield Trust(
        role=role.entity(),
        trusted=AwsEntity(id=ANYONE, name="any AWS account", kind="anyone"),
        is_cross_account=True,
        is_external=entry is not None,
        is_open_to_anyone=entry is not None,
        certainty=verdict.truth.certainty if verdict.truth else "conditional",
        condition_keys=keys,
        why=f"it trusts any AWS account{limit}",
    )


def _trust(
    estate: Estate, role: Resource, trusted: Principal, verdict: Verdict, entry: Entry | None
) -> Trust:
    is_in_an_account = trusted.kind in ("account", "user", "role")
    is_cross_account = is_in_an_account and trusted.account != role.account
    truth, why = verdict.truth, f"it trusts {trusted.name}"
    if entry and entry.truth is UNKNOWN:
        truth, why = UNKNOWN, f"its conditions are not recorded, and may let in {entry.who}"
    elif entry:
        truth, why = entry.truth, f"its conditions let in {entry.who}"
    elif verdict.open_keys:
        why += f", depending on {listed(verdict.open_keys)}"
    return Trust(
        role=role.entity(),
        trusted=trusted.entity(),
        is_cross_account=is_cross_account,
        is_external=bool(entry) or (is_cross_account and trusted.account not in estate.accounts),
        is_open_to_anyone=bool(entry),
        certainty=truth.certainty,
        condition_keys=_condition_keys(role, verdict),
        why=why,
    )


def _condition_keys(role: Resource, verdict: Verdict) -> list[str] | None:
    if not role.is_policy_whole:
        return None
    return sorted({key for match in verdict.matches for key in match.statement.context_keys()})
