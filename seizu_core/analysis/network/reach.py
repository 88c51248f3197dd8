"""This module works out, once, everything that the internet reaches in a graph."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from seizu_core.analysis.answers import by_certainty
from seizu_core.analysis.bulk import BulkReader
from seizu_core.analysis.network import gaps as wording
from seizu_core.analysis.network.addresses import FAMILIES
from seizu_core.analysis.network.direct import Openings, direct_exposures
from seizu_core.analysis.network.load_balancers import balanced_exposures, lacks_rules
from seizu_core.analysis.network.loading.hosts import Hosts, load_hosts
from seizu_core.analysis.network.loading.load_balancers import LoadBalancers, load_balancers
from seizu_core.analysis.network.loading.vpcs import Vpcs, load_vpcs
from seizu_core.analysis.network.openings import NO_SOURCE, Opening, openings
from seizu_core.analysis.network.ranges import Ranges
from seizu_core.analysis.network.results import Asset, Exposure, Kind, NetworkGap
from seizu_core.analysis.network.sharing import SharedAssets, load_shared
from seizu_core.types.results import Coverage
from seizu_core.util.caching import cached

_NO_GROUPS = "a public address, and security groups that were not synced"
_LABELS: dict[Kind, list[str]] = {
    "instance": ["AWSEC2Instance"],
    "task": ["AWSECSTask"],
    "function": ["AWSLambda"],
    "database": ["AWSRDSInstance", "AWSRedshiftCluster", "AWSESDomain"],
    "load_balancer": ["AWSLoadBalancerV2", "AWSLoadBalancer"],
    "cluster": ["AWSEKSCluster"],
    "key": ["AWSKMSKey"],
    "snapshot": ["AWSRDSSnapshot", "AWSEBSSnapshot"],
}


async def read_network(reader: BulkReader) -> "Network":
    vpcs = await load_vpcs(reader)
    hosts = await load_hosts(reader, vpcs)
    shared = await load_shared(reader)
    functions = {found.id: found for found in shared.resources if found.kind == "function"}
    balancers = await load_balancers(reader, vpcs, hosts, functions)
    resources = [
        *(host.resource for host in hosts.by_id.values()),
        *(balancer.resource for balancer in balancers.found),
        *shared.resources,
    ]
    with_groups = {group.account for group in vpcs.groups.values()}
    unsynced = await wording.unsynced_accounts(reader, resources, with_groups)
    return Network(vpcs, hosts, balancers, shared, sorted(resources), unsynced)


class Network:
    """Each method takes the kinds of resource that are wanted. With none, it means all."""

    def __init__(
        self,
        vpcs: Vpcs,
        hosts: Hosts,
        balancers: LoadBalancers,
        shared: SharedAssets,
        resources: list[Asset],
        unsynced: list[NetworkGap],
    ) -> None:
        self._vpcs = vpcs
        self._hosts = list(hosts.by_id.values())
        self._balancers = balancers
        self._shared = shared
        self._resources = resources
        self._loaded_gaps = [*unsynced, *hosts.gaps, *shared.gaps]

    def resources(self, *kinds: Kind) -> list[Asset]:
        """Return all that was examined, exposed or not."""
        return [found for found in self._resources if not kinds or found.kind in kinds]

    def exposures(self, *kinds: Kind, port: int | None = None) -> list[Exposure]:
        """Return each way in. With `port`, return those to that TCP port of the resource."""
        found = [e for e in self._exposures if not kinds or e.resource.kind in kinds]
        if port is None:
            return found
        return [replace(each, ports=Ranges.only(port)) for each in found if _opens_tcp(each, port)]

    def open_rules(self, port: int | None = None, *, account: str | None = None) -> list[Opening]:
        """Return the inbound rules that let the internet in, or have no recorded source."""
        return [
            rule
            for rule in self._open_rules
            if account in (None, rule.group.account) and (port is None or _opens_tcp(rule, port))
        ]

    def rule_coverage(self, port: int | None = None, *, account: str | None = None) -> Coverage:
        """Say which security groups `open_rules` examined, and what it could not see."""
        groups = [group for group in self._vpcs.groups.values() if account in (None, group.account)]
        rules = self.open_rules(port, account=account)
        gaps = [gap for gap in self._gaps_of(["instance"], account) if gap.resource is None]
        said, remedies = wording.clauses(gaps), gaps
        for names, problem, sync in (
            ([g.name for g in groups if not g.is_synced], "no synced rules", "ec2:security_group"),
            ([r.group.name for r in rules if not r.sources], "a rule with no recorded source", ""),
        ):
            if names:
                said.append(f"{wording.subject('security group', sorted(set(names)))} {problem}")
                remedies.append(NetworkGap(frozenset(), "", problem, sync))
        return Coverage(
            labels=["AWSEC2SecurityGroup"],
            noun="security group",
            examined=len(groups),
            matched=len({rule.group for rule in rules if rule.certainty != "unknown"}),
            gaps=said,
            remedy=wording.remedy(remedies),
        )

    def gaps(self, *kinds: Kind, account: str | None = None) -> list[str]:
        """Return a clause for each thing that could hide an exposure which has no row."""
        return wording.clauses(self._gaps_of(kinds, account))

    def own_gaps(self, *kinds: Kind) -> list[str]:
        """Return the gaps, without those that could hide only a way through a load balancer."""
        found = self._gaps_of(kinds, None)
        return wording.clauses(g for g in found if g.resource is None or g.resource.kind in kinds)

    def remedy(self, *kinds: Kind, account: str | None = None) -> str:
        return wording.remedy(self._gaps_of(kinds, account))

    def doubts(self, resource: Asset) -> list[str]:
        """Return why it cannot be told that this resource is closed, if it cannot."""
        return wording.clauses(
            gap for gap in self._gaps if gap.resource == resource and resource.kind in gap.kinds
        )

    def notes(self, *kinds: Kind, account: str | None = None) -> list[str]:
        """Return what a reader should know of the resources that were judged closed."""
        hosts = [host for host in self._hosts if account in (None, host.resource.account)]
        hosts = [host for host in hosts if not kinds or host.resource.kind in kinds]
        known = Openings()
        stopped = [
            h.resource.name for h in hosts if not h.is_running and direct_exposures(h, known)
        ]
        with_ipv6 = [
            host.resource.name
            for host in hosts
            if any(interface.has_ipv6 for interface in host.interfaces)
        ]
        remarks = (
            (stopped, "been stopped, but would be reachable once started"),
            (with_ipv6, "IPv6, and a rule's IPv6 sources are not recorded beside its IPv4 ones"),
        )
        return [f"{wording.subject('workload', names)} {said}" for names, said in remarks if names]

    def coverage(self, *kinds: Kind, port: int | None = None) -> Coverage:
        """Say what `exposures` examined, and what it could not see."""
        found = self.exposures(*kinds, port=port)
        matched = {exposure.resource for exposure in found if exposure.certainty != "unknown"}
        gaps = self._gaps_of(kinds, None)
        gaps += [_undecided(exposure) for exposure in found if exposure.resource not in matched]
        return Coverage(
            labels=[label for kind in kinds or _LABELS for label in _LABELS[kind]],
            noun=wording.NOUNS[kinds[0]] if len(kinds) == 1 else "resource",
            examined=len(self.resources(*kinds)),
            matched=len(matched),
            gaps=wording.clauses(gaps),
            remedy=wording.remedy(gaps),
        )

    def _gaps_of(self, kinds: Sequence[Kind], account: str | None) -> list[NetworkGap]:
        return [
            gap
            for gap in self._gaps
            if (not kinds or gap.kinds.intersection(kinds))
            and (account in (None, gap.account) or not gap.account)
        ]

    @cached
    def _exposures(self) -> list[Exposure]:
        known = Openings()
        found = list(self._shared.exposures)
        for host in self._hosts:
            if host.is_running:
                found += direct_exposures(host, known)
        by_resource = {balancer.resource: balancer for balancer in self._balancers.found}
        for balancer in self._balancers.found:
            found += balanced_exposures(balancer, by_resource, known)
        return sorted(found, key=_order)

    @cached
    def _gaps(self) -> list[NetworkGap]:
        return [*self._loaded_gaps, *self._host_gaps(), *self._load_balancer_gaps()]

    def _host_gaps(self) -> Iterator[NetworkGap]:
        for host in self._hosts:
            public = [interface for interface in host.interfaces if interface.public_addresses]
            if host.is_running and any(interface.lacks_rules for interface in public):
                yield NetworkGap.about(host.resource, _NO_GROUPS, "ec2:security_group")

    def _load_balancer_gaps(self) -> Iterator[NetworkGap]:
        reached = {exposure.resource for exposure in self._exposures}
        yield from (gap for gap in self._balancers.unresolved if gap.resource in reached)
        for balancer in self._balancers.found:
            if balancer.is_private:
                continue
            if lacks_rules(balancer):
                yield NetworkGap.about(balancer.resource, _NO_GROUPS, "ec2:security_group")
            elif balancer.targets and not balancer.listeners:
                problem = "targets, but no recorded listener"
                yield NetworkGap.about(balancer.resource, problem, "ec2:load_balancer_v2")

    @cached
    def _open_rules(self) -> list[Opening]:
        interfaces = [interface for host in self._hosts for interface in host.interfaces]
        interfaces += [balancer.interface for balancer in self._balancers.found]
        with_ipv6 = {group for each in interfaces if each.has_ipv6 for group in each.groups}
        rules = {
            (group.name, group.id, opening.rule.id, opening.certainty): opening
            for group in self._vpcs.groups.values()
            for family in reversed(FAMILIES)
            for opening in openings([group], family)
            # Where a group is named, only a resource with IPv6 gives reason to doubt.
            if opening.sources or family == 4 or group in with_ipv6
        }
        return [rules[key] for key in sorted(rules)]


def _opens_tcp(found: Exposure | Opening, port: int) -> bool:
    return found.protocol in ("tcp", "all") and port in found.ports


def _undecided(exposure: Exposure) -> NetworkGap:
    is_sourceless = NO_SOURCE in exposure.notes
    problem = "a rule with no recorded source" if is_sourceless else "a way in that is in doubt"
    return NetworkGap.about(exposure.resource, problem, "")


def _order(exposure: Exposure) -> tuple[object, ...]:
    return (
        exposure.resource,
        by_certainty(exposure),
        exposure.through.arn if exposure.through else "",
        exposure.protocol,
        exposure.ports,
        exposure.rule,
    )
