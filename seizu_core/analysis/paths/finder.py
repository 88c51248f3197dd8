"""This module answers `paths`, and the questions of the saved queries that are about paths."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import cast, get_args

from msgspec import Struct

from seizu_core.analysis.answers import ADMIN, INTERNET, SENSITIVE, AwsEntity, PathsAnswer
from seizu_core.analysis.bulk import grouped
from seizu_core.analysis.iam.arns import account_of
from seizu_core.analysis.iam.catalog import action_named
from seizu_core.analysis.iam.estate import Resource
from seizu_core.analysis.iam.explaining import TRUST_NOTE, Unseen, listed
from seizu_core.analysis.iam.names import find_account, one_named
from seizu_core.analysis.iam.rules import is_service_linked
from seizu_core.analysis.network.reach import Network
from seizu_core.analysis.network.results import Kind
from seizu_core.analysis.paths.data import READS, DataAccess, sensitive_resources
from seizu_core.analysis.paths.moves import SERVICES, Moves
from seizu_core.analysis.paths.ranking import FoundPath, ranked_cuts, ranked_paths
from seizu_core.analysis.paths.search import Routes, reversed_edges
from seizu_core.analysis.paths.steps import Goal, StepGraph, as_start
from seizu_core.analysis.paths.survey import Survey
from seizu_core.analysis.paths.vulnerabilities import Cve
from seizu_core.util.errors import UsageError

_NOT_ON_PATHS = ("policy", "group", "instance_profile")
_CANNOT_ACT = (*READS, "snapshot")


class _Question(Struct, frozen=True):
    goal: Goal
    unseen: Unseen
    kinds: Collection[str] | None = None
    without: Collection[str] = ()


class PathFinder:
    def __init__(self, moves: Moves, network: Network, cves: Mapping[str, set[Cve]]) -> None:
        self._moves = moves
        self._estate = moves.estate
        self._network = network
        self.cves = cves
        self._one_at_a_time = threading.Lock()

    def paths(
        self,
        source: str | Sequence[str] | None = None,
        target: str = ADMIN,
        *,
        without: Collection[str] = (),
        sensitive_tags: Sequence[str] = (),
        kinds: Collection[str] | None = None,
    ) -> PathsAnswer:
        """Return the best paths. `kinds` limits the kinds of step that they may take.

        From the internet there is one for each way in, and from one principal or workload one
        to each goal. From a list of ids, or with no source, there is one from each.
        """
        with self._one_at_a_time:
            unseen = Unseen(self._estate)
            goal = self._goal(target, sensitive_tags, unseen)
            question = _Question(goal, unseen, kinds, without)
            if isinstance(source, str) and source.lower() != INTERNET:
                return self._from_one(self._source(source, goal), question)
            if source is None:
                starts = [INTERNET, *self._principals(goal)]
            else:
                starts = [INTERNET] if isinstance(source, str) else list(source)
            return self._from_each(starts, question)

    def escalations(self, account: str | None = None) -> PathsAnswer:
        """Return a path to admin that holds an escalation, from each principal that has one."""
        with self._one_at_a_time:
            account = find_account(self._estate, account) if account else None
            unseen = Unseen(self._estate)
            unseen.require_iam(account)
            goal = self._goal(ADMIN, (), unseen)
            actors = {each.arn for each in self._estate.actors(account)}
            starts = [n for n in self._principals(goal) if n in actors]
            starts = [as_start(node) if node in goal else node for node in starts]
            graph = StepGraph(self._moves, goal, None)
            graph.explore(starts)
            routes = _routes_to(goal, graph)
            found = (_escalating(graph, routes, node) for node in starts if routes.reaches(node))
            paths = ranked_paths(graph, [each for each in found if each], self.cves, unseen)
            return PathsAnswer(paths=paths, examined=len(actors), **unseen.fields())

    def reachable(self, source: str) -> PathsAnswer:
        """Return the best path to each user and role that `source` can become."""
        with self._one_at_a_time:
            actors = {each.arn for each in self._estate.actors()}
            goal = Goal(self._moves, actors, DataAccess(self._estate, [], self._moves.context))
            start = self._source(source, goal)
            actors.discard(start)
            return self._from_one(start, _Question(goal, Unseen(self._estate)), last_resort=False)

    def survey(self, data: Sequence[Resource] | None, *, only_internet: bool = False) -> Survey:
        """Survey the paths to these resources, or with None to admin.

        There is a path for each way in that the internet or another account has, and to admin
        also one from each of our own principals. None leads through an administrator, who can
        reach everything.
        """
        with self._one_at_a_time:
            estate = self._estate
            nodes = None if data is None else {each.arn for each in data}
            goal = Goal(self._moves, nodes, DataAccess(estate, data or [], self._moves.context))
            principals = [] if only_internet else self._principals(goal)
            starts = [as_start(node) if node in goal else node for node in principals]
            workloads = () if only_internet else self._moves.workloads.roles
            runnable = self._runnable_roles()
            graph = StepGraph(self._moves, goal, None)
            roles = (role for _, role in runnable)
            graph.explore([INTERNET, *starts, *workloads, *roles], past_admins=False)
            routes = _routes_to(goal, graph)
            entered, found = list(_ways_in(graph, routes, [INTERNET])), list[FoundPath]()
            for start in filter(routes.reaches, starts):
                if start in self._moves.assuming.outsiders or start in goal.data.outsiders:
                    found += _ways_in(graph, routes, [start])
                elif data is None:
                    found.append(FoundPath(routes.back_from(start), routes, 0))
            exposable = [(kind, role) for kind, role in runnable if routes.reaches(role)]
            unseen = Unseen(estate)
            _note_network_gaps(self._network, exposable, [], unseen)
            return Survey(
                from_internet=self._uncut(graph, entered, unseen, len(graph.edges[INTERNET])),
                from_principals=self._uncut(graph, found, Unseen(estate), len(starts)),
                found=[*entered, *found],
                graph=graph,
                goal=goal,
                routes=routes,
            )

    def roles_of(self, workload: str) -> list[AwsEntity]:
        return [self._moves.entity(role) for role in self._moves.workloads.roles.get(workload, ())]

    def entities(self) -> list[AwsEntity]:
        """Return everything that a path can start at, pass or end at."""
        own = (each for each in self._estate.resources.values() if each.kind not in _NOT_ON_PATHS)
        others = (each for each in self._moves.entities.values() if each.id != INTERNET)
        return [*(each.entity() for each in own), *others]

    def _source(self, text: str, goal: Goal) -> str:
        known = [*self.entities(), *(each.entity() for each in goal.data.outsiders.values())]
        if text.isdigit():
            text = self._estate.principal_named(text).arn
        acting = [each for each in known if each.kind not in _CANNOT_ACT]
        is_named = any(text in (each.id, each.name) for each in acting)
        return one_named(text, acting if is_named else known, "principal or workload")

    def _goal(self, target: str, tags: Sequence[str], unseen: Unseen) -> Goal:
        estate, context = self._estate, self._moves.context
        if target.lower() == ADMIN:
            return Goal(self._moves, None, DataAccess(estate, [], context))
        if target.lower() == SENSITIVE:
            nodes = {each.arn for each in sensitive_resources(estate, tags)}
            if not nodes:
                unseen.gap(
                    "no resource in the graph has a tag that marks it as sensitive",
                    "Sync the tags, or set SEIZU_SENSITIVE_TAGS to those that you use.",
                )
        else:
            text = target.removeprefix("s3://").removesuffix("/*")
            nodes = {one_named(text, self.entities(), "resource")}
        resources = [estate.resources[node] for node in sorted(nodes) if node in estate.resources]
        for resource in resources:
            if resource.kind in READS:
                unseen.add_resource(resource, action_named(READS[resource.kind][0]))
        return Goal(self._moves, nodes, DataAccess(estate, resources, context))

    def _principals(self, goal: Goal) -> list[str]:
        """Return those that are not there already, without identity providers and AWS's own."""
        moves = self._moves
        found = [each.arn for each in self._estate.actors() if not is_service_linked(each.arn)]
        is_to_admin = goal.nodes is None
        found = [a for a in found if a not in goal or (is_to_admin and moves.lacks_some_rights(a))]
        outsiders = (moves.assuming.outsiders | goal.data.outsiders).values()
        found += [each.arn for each in outsiders if each.kind in ("account", "user", "role")]
        others = moves.workloads.entities.values()
        return found + [each.id for each in others if each.kind in ("sso_user", "service_account")]

    def _from_each(self, starts: list[str], question: _Question) -> PathsAnswer:
        goal, kinds, unseen = question.goal, question.kinds, question.unseen
        unseen.require_iam(None)
        if goal.nodes is not None:
            starts = [node for node in starts if node not in goal]
        starts = [as_start(node) if node in goal else node for node in starts]
        is_from_internet = INTERNET in starts and (kinds is None or "exposure" in kinds)
        runnable = self._runnable_roles() if is_from_internet else []
        graph = StepGraph(self._moves, goal, kinds)
        graph.explore([*starts, *(role for _, role in runnable)])
        graph.remove(question.without)
        routes = _routes_to(goal, graph)
        reaching = (node for node in starts if node != INTERNET and routes.reaches(node))
        found = [FoundPath(routes.back_from(node), routes, 0) for node in reaching]
        if INTERNET in starts:
            entered = list(_ways_in(graph, routes, [INTERNET]))
            found += entered
            if goal.nodes is not None:
                shown = {each.nodes[-1] for each in entered}
                found += (e for e in _to_each(goal, graph, INTERNET) if e.nodes[-1] not in shown)
        if is_from_internet:
            exposable = [(kind, role) for kind, role in runnable if routes.reaches(role)]
            goals = [graph.entity(node) for node in goal.nodes or ()]
            _note_network_gaps(self._network, exposable, goals, unseen)
        if len(starts) > 1:
            _note_open_roles(graph, [each.nodes for each in found], unseen)
        return self._answer(graph, found, unseen, len(starts))

    def _from_one(self, node: str, question: _Question, *, last_resort: bool = True) -> PathsAnswer:
        goal, unseen = question.goal, question.unseen
        if goal.nodes is not None and set(goal.nodes) == {node}:
            raise UsageError("A path cannot start where it ends.", hint="Give another target.")
        unseen.require_iam(None)
        start = as_start(node) if node in goal else node
        # As a last resort, the principal takes a step that everyone can.
        for for_anyone in (False, True):
            graph = StepGraph(self._moves, goal, question.kinds, for_anyone=for_anyone)
            graph.explore([start])
            graph.remove(question.without, strict=for_anyone)
            found = [each for each in _to_each(goal, graph, start) if each.nodes[-1] != node]
            if (found or not last_resort) and not graph.unknown_ids:
                break
        return self._answer(graph, found, unseen, 1)

    def _answer(
        self, graph: StepGraph, found: list[FoundPath], unseen: Unseen, examined: int
    ) -> PathsAnswer:
        if not found and not all(role.is_policy_whole for role in self._estate.of_kind("role")):
            unseen.note(TRUST_NOTE)  # With no path to carry it, "none" must say this itself.
        paths = ranked_paths(graph, found, self.cves, unseen)
        cuts = ranked_cuts(graph, found, unseen)
        return PathsAnswer(paths=paths, cuts=cuts, examined=examined, **unseen.fields())

    def _uncut(
        self, graph: StepGraph, found: list[FoundPath], unseen: Unseen, examined: int
    ) -> PathsAnswer:
        unseen.require_iam(None)
        paths = ranked_paths(graph, found, self.cves, unseen)
        return PathsAnswer(paths=paths, examined=examined, **unseen.fields())

    def _runnable_roles(self) -> list[tuple[str, str]]:
        """Return each kind of workload that can face the internet, with each role it could have."""
        trusts, workloads = self._moves.escalation.pools.trusts_service, self._moves.workloads
        of_pods = [role for id in workloads.namespaces for role in workloads.roles.get(id, ())]
        return [("load_balancer", role) for role in of_pods] + [
            (kind, role.arn)
            for role in self._estate.of_kind("role")
            for kind in ("instance", "function", "task")
            if role.policy and not is_service_linked(role.arn) and trusts(role, SERVICES[kind])
        ]


def _routes_to(goal: Goal, graph: StepGraph) -> Routes:
    return Routes((node for node in graph.edges if node in goal), reversed_edges(graph.edges))


def _to_each(goal: Goal, graph: StepGraph, start: str) -> list[FoundPath]:
    routes = Routes([start], graph.edges)
    ends = (end for end in graph.edges if end in goal and routes.reaches(end))
    return [FoundPath(routes.back_from(end)[::-1], routes, -1) for end in ends]


def _ways_in(graph: StepGraph, routes: Routes, way_in: list[str]) -> Iterator[FoundPath]:
    """Yield the best path from each thing that the internet reaches, also behind a balancer."""
    for node in graph.edges[way_in[-1]]:
        if not routes.reaches(node) or node in way_in:
            continue
        nodes = [*way_in, node]
        onward = routes.back_from(node, graph.truth(nodes))
        if graph.entity(node).kind == "load_balancer" and len(onward) > 1:
            yield from _ways_in(graph, routes, nodes)
        else:
            yield FoundPath([*way_in, *onward], routes, len(way_in))


def _escalating(graph: StepGraph, routes: Routes, start: str) -> FoundPath | None:
    """Return the best path if it escalates, or else the best that starts with an escalation."""
    best = routes.back_from(start)
    if any(graph.escalates(*edge) for edge in pairwise(best)):
        return FoundPath(best, routes, 0)
    firsts = (n for n in graph.edges[start] if graph.escalates(start, n) and routes.reaches(n))
    others = [[start, *onward] for n in firsts if start not in (onward := routes.back_from(n))]
    if not others:
        return None
    return FoundPath(
        min(others, key=lambda nodes: (-graph.truth(nodes), len(nodes), nodes)), routes, 1
    )


def _note_network_gaps(
    network: Network, roles: Sequence[tuple[str, str]], goals: Sequence[AwsEntity], unseen: Unseen
) -> None:
    """Record the exposures that may be unseen, of goals and of workloads that lead to one."""
    exposable = {(kind, account_of(role)) for kind, role in roles}
    exposable |= {(goal.kind, goal.account) for goal in goals if goal.kind in get_args(Kind)}
    by_account = grouped(sorted((account, cast(Kind, kind)) for kind, account in exposable))
    for account, kinds in by_account.items():
        for gap in network.gaps(*kinds, account=account):
            unseen.gap(gap, network.remedy(*kinds, account=account))


def _note_open_roles(graph: StepGraph, paths: Sequence[list[str]], unseen: Unseen) -> None:
    entered = (graph.step(nodes[0], nodes[1], unseen) for nodes in paths if nodes[0] == INTERNET)
    names = [s.to_name for s in entered if s.kind == "assume_role" and s.certainty == "certain"]
    if names:
        unseen.note(
            f"every principal can use the way into {listed(names)} too, which is shown only from "
            "the internet"
        )
