"""This module finds the techniques of privilege escalation that a principal can use."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from seizu_core.analysis.iam.administrators import admin_verdict
from seizu_core.analysis.iam.context import RequestContext
from seizu_core.analysis.iam.estate import Estate, Principal
from seizu_core.analysis.iam.explaining import listed
from seizu_core.analysis.iam.truth import MAYBE, UNKNOWN, YES, Truth
from seizu_core.analysis.paths.assuming import Assuming
from seizu_core.analysis.paths.escalation_techniques import ON_CHANGED, ON_TARGET, Technique
from seizu_core.analysis.paths.permissions import Permissions, likeness
from seizu_core.analysis.paths.policy_changes import (
    CHANGES,
    PolicyChange,
    fingerprint,
    has_everything,
    restraints,
)
from seizu_core.analysis.paths.preconditions import UNPROVEN, TargetPools
from seizu_core.analysis.paths.role_chains import routes_from
from seizu_core.analysis.paths.ways import Way, admin_of
from seizu_core.analysis.paths.workloads import Workloads

MAX_CHANGES = 3
"""A path may hold this many changes of one principal's policies in a row."""

_WORKLOADS = ("instance", "function", "task", "stack", "notebook")
_EDITS_OF_A_GROUP = (
    "attach_admin_to_group",
    "put_inline_in_group",
    "new_version",
    "replace_version",
    "other_version",
)
_OWN = {"self": ("user", "role"), "own_user": ("user",), "own_role": ("role",)}


class Changed(NamedTuple):
    """This principal's policies have been changed, and it is still no administrator."""

    principal: Principal
    changes: int
    is_idle: bool
    """This is True if it has gained nothing but, perhaps, access to data."""


class _Outcomes(NamedTuple):
    best: tuple[PolicyChange, Truth] | None
    """This is the surest change that makes an administrator."""
    lesser: list[tuple[PolicyChange, Truth]]


class Escalation:
    def __init__(
        self, estate: Estate, workloads: Workloads, assuming: Assuming, context: RequestContext
    ) -> None:
        self._estate = estate
        self._assuming = assuming
        self._workloads = workloads
        self._context = context
        self._permissions = Permissions(estate, context)
        self.pools = TargetPools(estate, workloads, context)
        self.changed: dict[str, Changed] = {}
        """The keys are nodes of the graph of steps."""
        self.admin = cache(partial(admin_verdict, estate, context=context))
        self._changes = cache(lambda subject, change: list(CHANGES[change](estate, subject)))
        self._shared_targets: dict[object, Mapping[str, Truth]] = {}
        self._shared_outcomes: dict[object, _Outcomes] = {}
        self._ways_onward = cache(self._unchanging_ways)
        self._kept: list[object] = []
        """These mappings stay alive, since their ids are in keys and must not be reused."""

    def ways(self, principal: Principal, assuming: list[Way], changes: int) -> list[Way]:
        """Return its escalations, given the roles that it can assume and its changes so far."""
        usable = self._permissions.usable(principal)
        direct = [
            (technique, way)
            for technique in usable
            if not technique.change
            for way in self._direct_ways(principal, technique)
        ]
        found = [way for _, way in direct]
        running = [way for technique, way in direct if technique.service]
        lesser: list[tuple[Technique, PolicyChange, Truth]] = []
        admin = admin_of(principal.account)
        for technique in (each for each in usable if each.change):
            reached = self._roles_of(running if technique.target == "run_role" else assuming)
            best, others = self._outcomes(principal, technique, reached)
            if best:
                found.append(self._change_way(technique, *best, admin))
            lesser += ((technique, *each) for each in others)
        if any(way.targets.get(admin) is YES for way in found):
            return found
        found += self._raising_another(principal, [each for each in usable if each.for_another])
        if changes < MAX_CHANGES - 1:
            found += self._lesser_ways(principal, lesser, changes)
        return found

    def _raising_another(self, principal: Principal, usable: list[Technique]) -> Iterator[Way]:
        """Yield the changes that make an administrator of someone whom it can become."""
        routes = {}
        if usable:
            routes = routes_from(principal, self._ways_onward, self._estate, self._workloads)
        for technique in usable:
            subjects = (
                (other, min(route.truth, self._on(principal, technique, ON_TARGET, other.arn)))
                for other, route in routes.items()
                if other.account == principal.account
                and other.kind in _OWN[technique.target]
                and self.admin(other).truth is not YES
            )
            best = self._try_changes(principal, technique, (s for s in subjects if s[1])).best
            if best:
                route = routes[self._estate.principals[best[0].result.arn]]
                how = f"{technique.for_another}, and becomes {{target}}"
                how += f" by way of {listed(route.through)}" if route.through else ""
                told = replace(technique, how=how)
                way = self._change_way(told, *best, admin_of(principal.account))
                yield replace(way, actions=[*technique.actions, *route.actions])

    def _unchanging_ways(self, principal: Principal) -> list[Way]:
        """Return the ways that change no policy. An administrator is where paths end anyway."""
        if self.admin(principal).truth is YES:
            return []
        found = [way for way in self._assuming.ways(principal) if not way.is_for_anyone]
        for technique in self._permissions.usable(principal):
            found += () if technique.change else self._direct_ways(principal, technique)
        return found

    def _roles_of(self, ways: list[Way]) -> Mapping[str, Truth]:
        """Return the roles that these ways lead to, also through an existing workload."""
        distinct = {id(way.targets): way.targets for way in ways}
        key = "roles", *distinct
        if key not in self._shared_targets:
            found: dict[str, Truth] = {}
            for targets in distinct.values():
                for role, truth in self._workloads.identities(targets):
                    found[role] = max(truth, found.get(role, truth))
            self._shared_targets[key] = found
            self._kept += distinct.values()
        return self._shared_targets[key]

    def _outcomes(
        self, principal: Principal, technique: Technique, reached: Mapping[str, Truth]
    ) -> _Outcomes:
        if technique.target in _OWN:
            subjects = {}
            if principal.kind in _OWN[technique.target]:
                subjects[principal] = self._on(principal, technique, ON_TARGET, principal.arn)
            return self._try_changes(principal, technique, subjects.items())
        targets = self._targets(principal, technique, YES, reached)
        on_changed = (likeness(principal, action) for action in technique.actions_on(ON_CHANGED))
        key = technique, id(targets), *on_changed
        if key not in self._shared_outcomes:
            others = ((self._estate.principals[arn], truth) for arn, truth in targets.items())
            self._shared_outcomes[key] = self._try_changes(principal, technique, others)
        return self._shared_outcomes[key]

    def _try_changes(
        self,
        principal: Principal,
        technique: Technique,
        subjects: Iterable[tuple[Principal, Truth]],
    ) -> _Outcomes:
        best: tuple[PolicyChange, Truth] | None = None
        lesser: dict[object, tuple[PolicyChange, Truth]] = {}
        for change, truth in self._possible_changes(principal, technique, subjects):
            result = change.result
            as_admin = min(truth, self.admin(result).truth)
            if as_admin is YES:
                return _Outcomes((change, YES), [])
            if as_admin and (best is None or as_admin > best[1]):
                best = change, as_admin
            is_own = technique.target in _OWN
            if self.admin(result).truth is not YES and (is_own or technique.change != "join_group"):
                # Those who are given everything, and whom the same policies hold back, are alike.
                key = (truth, restraints(result)) if has_everything(result) else result
                lesser.setdefault(key, (change, truth))
        return _Outcomes(best, list(lesser.values()))

    def _direct_ways(self, principal: Principal, technique: Technique) -> Iterator[Way]:
        account = principal.account
        is_synced = account in self._workloads.synced
        is_unseen = technique.target == "unrecorded" or (
            technique.target in _WORKLOADS
            and not (is_synced or self._estate.of_kind(technique.target, account))
        )
        ceiling = self._permissions.on_new(principal, technique, all_needs=is_unseen)
        ceiling = min(ceiling, MAYBE) if technique.assumes else ceiling
        if not ceiling:
            return
        if technique.target == "account":
            yield _way(technique, {admin_of(account): ceiling})
        elif not is_unseen:
            if targets := self._targets(principal, technique, ceiling, {}):
                yield _way(technique, targets)
        elif (
            not (is_synced and technique.label)
            or account in self._workloads.owners[technique.label]
        ):
            yield from self._unseen_ways(technique, account)

    def _unseen_ways(self, technique: Technique, account: str) -> Iterator[Way]:
        roles = self.pools.possible_roles(technique, account)
        if roles.truths:
            targets = self._shared_targets.setdefault(roles, dict.fromkeys(roles.truths, UNKNOWN))
            how = technique.how
            if technique.target != "unrecorded":
                how = how.replace("{target}", f"any {technique.target} that runs as {{target}}")
            doubt = (
                f"the graph does not show whether {technique.service} runs anything as {{target}}"
            )
            yield Way("escalation", how, targets, technique.id, technique.actions, doubt)

    def _targets(
        self,
        principal: Principal,
        technique: Technique,
        ceiling: Truth,
        reached: Mapping[str, Truth],
    ) -> Mapping[str, Truth]:
        pool = self.pools.of(technique, principal.account)
        actions = technique.actions_on(ON_TARGET)
        allowed = [
            self._permissions.on_pool(principal, action, pool, technique.service)
            for action in actions
            if action.key != "sts:assumerole"
        ]
        if len(allowed) < len(actions) or technique.target == "run_role":
            allowed.append(reached)
        # Each of these mappings is kept for as long as this object, so its id is its own.
        key = pool, ceiling, *map(id, allowed)
        if key not in self._shared_targets:
            self._shared_targets[key] = _common([*allowed, pool.truths], ceiling)
        return self._shared_targets[key]

    def _possible_changes(
        self,
        principal: Principal,
        technique: Technique,
        subjects: Iterable[tuple[Principal, Truth]],
    ) -> Iterator[tuple[PolicyChange, Truth]]:
        on_changed: dict[str, Truth] = {}
        for subject, truth in subjects:
            for change in self._changes(subject, technique.change):
                arn = change.changed
                if arn not in on_changed:
                    on_changed[arn] = self._on(principal, technique, ON_CHANGED, arn)
                if allowed := min(truth, change.truth, on_changed[arn]):
                    yield change, allowed

    def _on(self, principal: Principal, technique: Technique, on: str, arn: str) -> Truth:
        resource, actions = self._estate.resources[arn], technique.actions_on(on)
        return min((self._permissions.on(principal, a, resource, "") for a in actions), default=YES)

    def _lesser_ways(
        self,
        principal: Principal,
        lesser: list[tuple[Technique, PolicyChange, Truth]],
        changes: int,
    ) -> Iterator[Way]:
        """Yield the changes that make no administrator, but may open another way."""
        for technique, change, truth in lesser:
            result = change.result
            original = self._estate.principals[result.arn]
            is_join = technique.change == "join_group"
            # A second group is worth joining only if an earlier change is what allows it.
            if is_join and changes and self._on(original, technique, ON_CHANGED, change.changed):
                continue
            if fingerprint(result) in (fingerprint(original), fingerprint(principal)) and (
                result.arn == principal.arn
            ):
                continue
            node = f"{result.arn} {fingerprint(result)}"
            if node not in self.changed:
                count = changes + 1 if technique.target in _OWN else 1
                is_idle = is_join and not self._can_use_group(principal, change.changed)
                self.changed[node] = Changed(result, count, is_idle)
            yield self._change_way(technique, change, truth, node)

    def _can_use_group(self, principal: Principal, arn: str) -> bool:
        """Return True if being in the group could lead on to some principal or workload."""
        group = self._estate.principals[arn]
        if any(map(self._permissions.matters, group.policies)):
            return True
        member = replace(principal, attachments=group.attachments, groups=(arn,), boundary=None)
        edits = (each for each in self._permissions.usable(principal) if each.target in _OWN)
        return any(
            self._on(principal, technique, ON_CHANGED, change.changed)
            for technique in edits
            if technique.change in _EDITS_OF_A_GROUP
            for change in CHANGES[technique.change](self._estate, member)
        )

    def _change_way(
        self, technique: Technique, change: PolicyChange, truth: Truth, node: str
    ) -> Way:
        how = technique.how.replace("{changed}", self._estate.resources[change.changed].name)
        how = how.replace("{target}", change.result.name)
        return Way("escalation", how, {node: truth}, technique.id, technique.actions, change.doubt)


def _common(mappings: list[Mapping[str, Truth]], ceiling: Truth) -> dict[str, Truth]:
    first, *rest = sorted(mappings, key=len)
    return {
        arn: min(ceiling, truth, *(other[arn] for other in rest))
        for arn, truth in sorted(first.items())
        if all(arn in other for other in rest)
    }


def _way(technique: Technique, targets: Mapping[str, Truth]) -> Way:
    unproven = [UNPROVEN[name] for name in technique.requires if name in UNPROVEN]
    return Way(
        kind="escalation",
        how=technique.how,
        targets=targets,
        technique=technique.id,
        actions=technique.actions,
        proviso=technique.assumes or " and ".join(unproven),
    )
