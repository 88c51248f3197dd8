"""This module finds the roles that a principal can assume."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from seizu_core.analysis.iam.catalog import action_named
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import Estate, Principal, Resource
from seizu_core.analysis.iam.evaluator import Verdict, evaluate
from seizu_core.analysis.iam.explaining import TRUST_NOTE
from seizu_core.analysis.iam.outsiders import Entry, named_principals, names_everyone, role_entries
from seizu_core.analysis.iam.patterns import OTHER
from seizu_core.analysis.iam.trusts import trust_verdict
from seizu_core.analysis.iam.truth import NO, YES, Truth
from seizu_core.analysis.paths.permissions import Pool, is_personal, likeness, own_statements
from seizu_core.analysis.paths.ways import Way, proviso_of

_ASSUME = ("sts:AssumeRole",)


class Assuming:
    def __init__(self, estate: Estate, context: RequestContext) -> None:
        self._estate = estate
        self._context = context
        self._action = action_named("sts:AssumeRole")
        self._naming: defaultdict[str, list[Resource]] = defaultdict(list)
        """These roles name each ARN, and each account by its id."""
        self._starred_in: defaultdict[str, list[Resource]] = defaultdict(list)
        self._pools_of = cache(self._new_pools)
        self._shared: dict[object, list[Way]] = {}
        self._entries: dict[str, list[Entry]] = {}
        self.outsiders: dict[str, Principal] = {}
        """A role trusts each of these, whose policies are not in the graph."""
        for role in estate.of_kind("role"):
            self._index(role)

    def _index(self, role: Resource) -> None:
        if role.policy is None or names_everyone(role):
            self._starred_in[role.account].append(role)
        for named in named_principals(self._estate, role):
            self._naming[named.account if named.kind == "account" else named.arn].append(role)
            is_ours = self._estate.has_iam(named.account) and not named.is_provider
            if not is_ours and named.kind != "service":
                self.outsiders[named.arn] = named
        if entries := role_entries(self._estate, role, self._context):
            self._entries[role.arn] = entries

    def from_internet(self) -> Iterator[Way]:
        for arn, entries in self._entries.items():
            role = self._estate.resources[arn]
            for entry in entries:
                how = f"{entry.who} can assume {{target}}"
                yield _way(how, role, entry.truth, entry.verdict)

    def ways(self, principal: Principal) -> Iterator[Way]:
        if principal.is_provider:
            for role in self._naming.get(principal.arn, ()):
                verdict = trust_verdict(principal, role, self._context)
                if verdict.truth:
                    yield _way("its users can assume {target}", role, verdict.truth, verdict)
            return
        common, particular = self._pools_of(principal.account)
        key = likeness(principal, self._action)
        if key not in self._shared:
            # The first to ask may be one whom a trust names, so it asks under another name.
            nameless = principal if key is principal else replace(principal, arn=OTHER)
            self._shared[key] = list(self._ways_to(nameless, self._allowed_in(common, principal)))
        yield from self._shared[key]
        roles = self._allowed_in(particular, principal) + self._naming.get(principal.arn, [])
        roles += self._starred_in.get(principal.account, ())
        yield from self._ways_to(principal, list(dict.fromkeys(roles)))

    def _ways_to(self, principal: Principal, roles: list[Resource]) -> Iterator[Way]:
        plain: dict[bool, dict[str, Truth]] = {True: {}, False: {}}
        for role in roles:
            verdict = evaluate(principal, self._action, role, role.arn, self._context)
            if not verdict.truth:
                continue
            is_for_anyone = self._is_for_anyone(role, verdict)
            if verdict.truth is YES and not is_for_anyone:
                plain[role.is_policy_whole][role.arn] = YES
            else:
                yield _way("assumes {target}", role, verdict.truth, verdict, is_for_anyone)
        for is_whole, targets in plain.items():
            if targets:
                notes = () if is_whole else (TRUST_NOTE,)
                yield Way("assume_role", "assumes {target}", targets, actions=_ASSUME, notes=notes)

    def _new_pools(self, account: str) -> tuple[Pool, Pool]:
        """Return the roles that trust all of an account alike, and others that may trust it."""
        trusting = self._naming.get(account, [])
        alike = {role: None for role in trusting if _treats_all_alike(role)}
        others = [role for role in trusting if role not in alike]
        others += [role for roles in self._starred_in.values() for role in roles]
        return Pool([(role, YES) for role in alike]), Pool([(role, YES) for role in others])

    def _allowed_in(self, pool: Pool, principal: Principal) -> list[Resource]:
        if principal.attachments is None:
            return list(pool.resources.values())
        arns = pool.named_by(own_statements(principal, self._action))
        return [pool.resources[arn] for arn in arns]

    def _is_for_anyone(self, role: Resource, verdict: Verdict) -> bool:
        entries = self._entries.get(role.arn, ())
        public = max((entry.truth for entry in entries if not entry.provider), default=NO)
        return public >= verdict.truth and not verdict.has_own_grant


def _treats_all_alike(role: Resource) -> bool:
    """Return True if the trust decides alike for all of an account whom it does not name."""
    statements = role.statements
    is_plain = all(each.allows and not is_personal(each) for each in statements)
    is_by_session = any(
        ":assumed-role/" in arn
        for each in statements
        if each.principals
        for arn in each.principals.arns
    )
    return is_plain and not is_by_session and not names_everyone(role)


def _way(
    how: str, role: Resource, truth: Truth, verdict: Verdict, is_for_anyone: bool = False
) -> Way:
    doubt = "the graph does not record the conditions under which {target} trusts"
    if verdict.unreadable:
        doubt = verdict.unreadable[0].problem
    elif role.policy is None:
        doubt = "the graph does not record whom the role {target} trusts"
    return Way(
        kind="assume_role",
        how=how,
        targets={role.arn: truth},
        doubt=doubt,
        proviso=proviso_of(verdict),
        notes=() if role.is_policy_whole else (TRUST_NOTE,),
        is_for_anyone=is_for_anyone,
    )
