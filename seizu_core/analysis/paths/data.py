"""A path to data ends by reading a resource, or by rewriting its policy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from msgspec.structs import replace

from seizu_core.analysis.iam import explaining
from seizu_core.analysis.iam.catalog import Action, action_named
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import Estate, Principal, Resource
from seizu_core.analysis.iam.outsiders import named_principals, names_everyone, outsider_access
from seizu_core.analysis.iam.patterns import literal_start, matches
from seizu_core.analysis.iam.scopes import ArnScope, Outcome, decide
from seizu_core.analysis.iam.truth import NO, YES
from seizu_core.analysis.paths.permissions import own_statements
from seizu_core.analysis.paths.ways import Way, proviso_of

_SENSITIVE_KEYS_AND_VALUES = (
    ("class sensitiv confidential", "pii phi pci confidential restricted secret sensitive"),
    ("sensitiv confidential pii", "true yes high critical"),
)
DEFAULT_SENSITIVE_TAGS = tuple(
    f"*{key}*={value}"
    for keys, values in _SENSITIVE_KEYS_AND_VALUES
    for key, value in product(keys.split(), values.split())
)

READS = {
    "bucket": ("s3:GetObject",),
    "secret": ("secretsmanager:GetSecretValue",),
    "key": ("kms:Decrypt",),
    "table": ("dynamodb:Scan", "dynamodb:Query", "dynamodb:GetItem"),
    "queue": ("sqs:ReceiveMessage",),
    "topic": ("sns:Subscribe",),
    "repository": ("ecr:BatchGetImage",),
    "parameter": ("ssm:GetParameter", "ssm:GetParameters"),
    "database": ("rds:ModifyDBInstance",),
    "cluster": ("eks:CreateAccessEntry",),
}
"""Any one of these actions gives what a resource of that kind holds."""

_REWRITES = {
    "bucket": "s3:PutBucketPolicy",
    "secret": "secretsmanager:PutResourcePolicy",
    "key": "kms:PutKeyPolicy",
    "table": "dynamodb:PutResourcePolicy",
    "queue": "sqs:SetQueueAttributes",
    "repository": "ecr:SetRepositoryPolicy",
}
_VERBS = {"database": "resets the master password of", "cluster": "gives itself access to"}


def sensitive_resources(estate: Estate, tags: Sequence[str]) -> list[Resource]:
    """Return those with a tag, given as `Key=Value` or `Key` in any case, with wildcards."""
    wanted = []
    for tag in tags or DEFAULT_SENSITIVE_TAGS:
        key, equals, value = tag.lower().partition("=")
        wanted.append((key.strip(), value.strip() if equals else "*"))
    return [
        resource
        for resource in estate.resources.values()
        if resource.tags
        and resource.arn not in estate.principals
        and any(
            matches(key_pattern, key) and matches(value_pattern, value.lower())
            for key, value in resource.tags.items()
            for key_pattern, value_pattern in wanted
        )
    ]


class DataAccess:
    """This finds the ways into some resources."""

    def __init__(
        self, estate: Estate, resources: Sequence[Resource], context: RequestContext
    ) -> None:
        self._estate = estate
        self._context = context
        self._by_account: defaultdict[str, dict[Resource, None]] = defaultdict(dict)
        self._starred: dict[Resource, None] = {}
        self._named: set[tuple[str, Resource]] = set()
        self._allowed_starts = cache(_allowed_starts)
        self._public: dict[tuple[str, str], tuple[Principal, Outcome]] = {}
        self.outsiders: dict[str, Principal] = {}
        for resource in resources:
            if resource.kind in READS:
                self._index(resource)

    def _index(self, resource: Resource) -> None:
        self._by_account[resource.account][resource] = None
        for named in named_principals(self._estate, resource):
            self._by_account[named.account][resource] = None
            self._named.add((named.arn, resource))
            if named.account and not self._estate.has_iam(named.account):
                self.outsiders[named.arn] = named
        if names_everyone(resource):
            self._starred[resource] = None
            for action in map(action_named, READS[resource.kind]):
                scope = ArnScope.of(resource, action)
                found = outsider_access(self._estate, action, scope, self._context)
                self._public[resource.arn, action.name] = found

    def from_internet(self) -> Iterator[Way]:
        for (arn, name), (caller, outcome) in self._public.items():
            if outcome.best.truth:
                how = f"{caller.name} can read {{target}}"
                yield _way(how, arn, action_named(name), outcome)

    def ways(self, principal: Principal) -> Iterator[Way]:
        for resource in self._by_account.get(principal.account, {}) | self._starred:
            is_read = False
            for action in map(action_named, READS[resource.kind]):
                outcome = self._decide(principal, action, resource)
                if outcome and outcome.best.truth:
                    yield self._read(resource, action, outcome)
                    is_read |= outcome.best.truth is YES
            if resource.kind in _REWRITES and not is_read:
                yield from self._rewrite(principal, resource)

    def _decide(self, principal: Principal, action: Action, resource: Resource) -> Outcome | None:
        """Return None, and cheaply, if no statement could allow it."""
        is_named = resource in self._starred or (principal.arn, resource) in self._named
        is_enough = is_named and principal.account == resource.account
        if is_enough or self._could_allow(principal, action, resource):
            return decide(principal, action, ArnScope.of(resource, action), self._context)
        return None

    def _could_allow(self, principal: Principal, action: Action, resource: Resource) -> bool:
        starts = self._allowed_starts(principal, action.key)
        return resource.arn.startswith(starts) or any(s.startswith(resource.arn) for s in starts)

    def _read(self, resource: Resource, action: Action, outcome: Outcome) -> Way:
        public = self._public.get((resource.arn, action.name))
        for_anyone = public[1].best.truth if public else NO
        best = outcome.best
        how = f"{_VERBS.get(resource.kind, 'reads')} {{target}}"
        is_for_anyone = for_anyone >= best.truth and not best.has_own_grant
        return _way(how, resource.arn, action, outcome, is_for_anyone)

    def _rewrite(self, principal: Principal, resource: Resource) -> Iterator[Way]:
        action = action_named(_REWRITES[resource.kind])
        if principal.account != resource.account:  # Only the owner's account can set a policy.
            return
        outcome = self._decide(principal, action, resource)
        if outcome and outcome.best.truth:
            how = "rewrites the policy of {target}, to let in whom it likes"
            way = _way(how, resource.arn, action, outcome)
            yield replace(way, kind="escalation", technique="rewrite-resource-policy")


def _allowed_starts(principal: Principal, action: str) -> tuple[str, ...]:
    """Return how the ARNs start on which the principal's own policies could allow an action."""
    if principal.attachments is None or any(policy.problem for policy in principal.policies):
        return ("",)
    return tuple(
        "" if statement.not_resource else literal_start(pattern).partition("$")[0]
        for statement in own_statements(principal, action_named(action))
        for pattern in statement.resources or ()
        if statement.allows
    )


def _way(how: str, arn: str, action: Action, outcome: Outcome, is_for_anyone: bool = False) -> Way:
    best = outcome.best
    if outcome.only:
        how += f" (only {explaining.listed(outcome.only)})"
    problems = (policy.problem for policy in best.unreadable)
    return Way(
        kind="access",
        how=how,
        targets={arn: best.truth},
        actions=(action.name,),
        doubt=next(problems, "Cartography drops a part of the policy of {target}"),
        proviso=proviso_of(best),
        is_for_anyone=is_for_anyone,
    )
