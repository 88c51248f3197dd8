"""This module judges whether the internet reaches one instance, database, load balancer or pod."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.answers import Certainty, by_certainty
from seizu_core.analysis.network.results import Asset, Exposure
from seizu_core.analysis.saved_queries import schema_gaps
from seizu_core.analysis.saved_queries.query_run import QueryRun

if TYPE_CHECKING:
    from seizu_core.analysis.network.reach import Network

_POD, _SERVICE, _INGRESS = "KubernetesPod", "KubernetesService", "KubernetesIngress"
_RULE, _TARGET_GROUP = "AWSIpPermissionInbound", "AWSELBV2TargetGroup"
_VAGUE_RULES = """
MATCH (r:AWSIpPermissionInbound)-[:MEMBER_OF_EC2_SECURITY_GROUP]->()
WHERE r.protocol IS NULL
   OR (r.protocol IN ['tcp', 'udp'] AND (r.fromport IS NULL OR r.toport IS NULL))
RETURN r.id
"""
VAGUE_RULE = "the rule has no recorded protocol or ports"


def surest(ways: Iterable[Exposure]) -> list[Exposure]:
    """Return the ways in, the surest first. Those in doubt are kept only if there is no other."""
    found = sorted(ways, key=by_certainty)
    return [way for way in found if way.certainty != "unknown"] or found


def reasons(ways: list[Exposure]) -> list[str]:
    return [*(way.how for way in ways), *(note for way in ways[:1] for note in way.notes)]


class Reachability(Struct, frozen=True):
    """This says that the internet reaches something, or may."""

    certainty: Certainty
    routes: list[str] | None
    why: list[str]


class Reach:
    """This looks up the results of the network analysis by resource."""

    def __init__(
        self, network: "Network", balancers: dict[str, dict[str, Any]], vague_rules: set[str]
    ) -> None:
        self.network = network
        self.vague_rules = vague_rules
        """These are the ids of the rules whose protocol or ports are not recorded."""
        self.gaps: list[str] = []
        """These could hide any exposure, besides what the network analysis itself reports."""
        self.instance_gaps: list[str] = []
        self.balancers = balancers
        """This is each load balancer's node. A classic one has no `type`."""
        self.by_id = {resource.id: resource for resource in network.resources()}
        self._ways = defaultdict(list)
        for way in network.exposures():
            doubted = replace(way, certainty="unknown", notes=(VAGUE_RULE,))
            self._ways[way.resource].append(doubted if way.rule in vague_rules else way)
        self._network_gaps = cache(network.gaps)

    @classmethod
    async def read(cls, run: QueryRun) -> "Reach":
        balancers: dict[str, dict[str, Any]] = {}
        for label in ("LoadBalancer", "AWSLoadBalancer", "AWSLoadBalancerV2"):
            for node in await run.bulk.nodes(label, "scheme", "type", "dnsname"):
                balancers[str(node["id"])] = node | {"is_classic": label != "AWSLoadBalancerV2"}
        vague = await run.rows(_VAGUE_RULES) if run.bulk.has(_RULE) else []
        network = await (await run.access()).network()
        reach = cls(network, balancers, {str(id_) for (id_,) in vague})
        reach.gaps = schema_gaps.of_network(run.bulk)
        reach.instance_gaps = schema_gaps.of_instances(run.bulk)
        # Cartography links targets in a sync of its own, which can be left out.
        has_links = "EXPOSE" in run.bulk.schema.relationship_types
        if run.bulk.has(_TARGET_GROUP) and not has_links and network.exposures("load_balancer"):
            reach.instance_gaps.append("the graph links no load balancer to its targets")
        return reach

    def ways_to(self, resource: Asset) -> list[Exposure]:
        return self._ways.get(resource, [])

    def routes(self, ways: Iterable[Exposure]) -> list[str]:
        """Return the kinds of route, in the words of Cartography's `exposed_internet_type`."""
        return sorted({self._route(way.through) for way in ways})

    def passes(self, way: Exposure, port: int) -> bool:
        """Return False if an application load balancer answers for it, and on other ports."""
        if way.through and self.balancers.get(way.through.id, {}).get("type") == "application":
            return any(port in front.ports for front in self.ways_to(way.through))
        return True

    def doubts(self, resource: Asset) -> list[str]:
        """Return why it cannot be told that a resource with no way in is closed."""
        if resource.kind != "instance":
            return [*self.network.doubts(resource), *self.gaps]
        # A load balancer whose targets are not known may lead to it.
        gaps = self._network_gaps("load_balancer", account=resource.account or None)
        return [*self.network.doubts(resource), *gaps, *self.gaps, *self.instance_gaps]

    def why_not(self, resource: Asset) -> list[str]:
        return self.doubts(resource) or ["no rule and route let the internet reach its port"]

    def verdict(self, resource: Asset) -> Reachability | None:
        """Return None only if the resource is closed for certain."""
        if ways := surest(self.ways_to(resource)):
            return Reachability(ways[0].certainty, self.routes(ways), reasons(ways))
        doubts = self.doubts(resource)
        return Reachability("unknown", None, doubts) if doubts else None

    def is_exposed(self, resource: Asset) -> bool | None:
        return as_flag(self.verdict(resource))

    def _route(self, through: Asset | None) -> str:
        if through is None:
            return "direct"
        return "elb" if self.balancers.get(through.id, {}).get("is_classic") else "elbv2"


def as_flag(verdict: Reachability | None) -> bool | None:
    if verdict is None:
        return False
    return None if verdict.certainty == "unknown" else True


async def pod_verdicts(run: QueryRun, reach: Reach) -> dict[str, Reachability | None]:
    """Return each pod's verdict by its id. One that is closed for certain has None."""
    bulk = run.bulk
    pods = await bulk.nodes(_POD, "exposed_internet")
    targets = await bulk.links(_SERVICE, "TARGETS", _POD) if pods else []
    if not targets:
        unlinked = Reachability("unknown", None, ["the graph links no service to any pod"])
        return {str(pod["id"]): unlinked for pod in pods}
    fronts = await _fronts(run, reach)
    behind: defaultdict[Any, list[Reachability | None]] = defaultdict(list)
    for service, pod_id in targets:
        behind[pod_id] += fronts[service]
    flagged = Reachability("unknown", None, ["Cartography marks it, by a way that the graph lacks"])
    found = {}
    for pod in pods:
        ways = behind[pod["id"]] or ([flagged] if pod["exposed_internet"] else [])
        found[str(pod["id"])] = min(filter(None, ways), key=by_certainty, default=None)
    return found


async def _fronts(run: QueryRun, reach: Reach) -> defaultdict[Any, list[Reachability | None]]:
    """Return the verdict of each load balancer before a service, its ingresses' included."""
    bulk = run.bulk
    own: defaultdict[Any, list[Reachability | None]] = defaultdict(list)
    for label, hosts in (
        (_SERVICE, "load_balancer_ingress"),
        (_INGRESS, "load_balancer_dns_names"),
    ):
        linked = await bulk.targets(label, "USES_LOAD_BALANCER", "AWSLoadBalancerV2")
        for node in await bulk.nodes(label, "name", "type", hosts):
            # Cartography links no classic load balancer, but keeps its host name.
            named = {*linked[str(node["id"])], *re.findall(r"[\w.-]+", str(node[hosts] or ""))}
            known = sorted(named & reach.balancers.keys() & reach.by_id.keys())
            own[label, node["id"]] = [_through(reach, reach.by_id[id_]) for id_ in known]
            if not known and (label == _INGRESS or node["type"] in ("LoadBalancer", None)):
                why = f"the graph lacks the load balancer of {node['name'] or node['id']}"
                own[label, node["id"]] = [Reachability("unknown", None, [why])]
    fronts = defaultdict(
        list, {id_: ways for (label, id_), ways in own.items() if label == _SERVICE}
    )
    for ingress, service in await bulk.links(_INGRESS, "TARGETS", _SERVICE):
        fronts[service] += own[_INGRESS, ingress]
    return fronts


def _through(reach: Reach, balancer: Asset) -> Reachability | None:
    found = reach.verdict(balancer)
    if found is None:
        return None
    routes = None if found.routes is None else ["lb"]
    return Reachability(found.certainty, routes, [f"behind {balancer.name}", *found.why])
