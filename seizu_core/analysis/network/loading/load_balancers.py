"""This module loads load balancers of both generations, with their listeners and targets."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.bulk import BulkReader, Node, number, text
from seizu_core.analysis.network.loading.hosts import INSTANCE, Hosts
from seizu_core.analysis.network.loading.nodes import owned, resource
from seizu_core.analysis.network.loading.vpcs import GROUP, IN_GROUP, SUBNET, Vpcs
from seizu_core.analysis.network.model import Interface, Listener, LoadBalancer, Target
from seizu_core.analysis.network.results import Asset, Kind, NetworkGap

_V2 = "AWSLoadBalancerV2"
_TARGET_GROUP = "AWSELBV2TargetGroup"
_TARGET_TYPES = {INSTANCE: "instance", "AWSEC2PrivateIp": "ip", "AWSLambda": "lambda", _V2: "alb"}
_LINKED_LATE: dict[str, tuple[set[Kind], str, str]] = {
    "ip": (
        {"instance", "task"},
        "a target group of addresses that are linked to nothing",
        "ec2:network_interface,ecs,ec2:load_balancer_v2:expose",
    ),
    "lambda": (
        {"function"},
        "a target group whose function is not linked, as after Cartography's first sync",
        "lambda_function,ec2:load_balancer_v2",
    ),
}
"""Cartography links these targets only if it had synced them before the load balancer."""


class LoadBalancers(Struct):
    found: list[LoadBalancer] = []
    unresolved: list[NetworkGap] = []
    """Each load balancer may hide these, if the internet reaches it."""


def _transports(protocol: object) -> list[str]:
    name = text(protocol).upper()
    return {"UDP": ["udp"], "QUIC": ["udp"], "TCP_UDP": ["tcp", "udp"]}.get(name, ["tcp"])


def _listeners(nodes: list[Node]) -> tuple[Listener, ...]:
    return tuple(
        Listener(transport, port, node.get("mutual_authentication_mode") == "verify")
        for node in nodes
        if (port := number(node["port"])) is not None
        for transport in _transports(node["protocol"])
    )


async def load_balancers(
    reader: BulkReader, vpcs: Vpcs, hosts: Hosts, functions: Mapping[str, Asset]
) -> LoadBalancers:
    loaded = LoadBalancers()
    balancers = await _second_generation(reader, vpcs)
    targets = await _targets(reader, hosts, functions, balancers)
    groups = await reader.by_id(_TARGET_GROUP, "port protocol target_type")
    groups_of = await reader.targets(_V2, "ELBV2_TARGET_GROUP", _TARGET_GROUP)
    for id_, balancer in balancers.items():
        own = [groups[group] for group in groups_of[id_]]
        known = [target for target in targets[id_].values() if target]
        loaded.found.append(replace(balancer, targets=tuple(_with_presumed(known, own))))
        unlinked = {group["target_type"] for group in own} - {key[0] for key in targets[id_]}
        loaded.unresolved += [
            NetworkGap(
                frozenset(kinds), balancer.resource.account, problem, syncs, balancer.resource
            )
            for type_, (kinds, problem, syncs) in _LINKED_LATE.items()
            if type_ in unlinked
        ]
    loaded.found += await _classic(reader, vpcs, hosts, set(balancers))
    return loaded


async def _second_generation(reader: BulkReader, vpcs: Vpcs) -> dict[str, LoadBalancer]:
    groups = await reader.targets(_V2, IN_GROUP, GROUP)
    subnets = await reader.targets(_V2, "SUBNET|PART_OF_SUBNET", SUBNET)
    listeners = await reader.by_id("AWSELBV2Listener", "port protocol mutual_authentication_mode")
    listeners_of = await reader.targets(_V2, "ELBV2_LISTENER", "AWSELBV2Listener")
    return {
        id_: LoadBalancer(
            resource=resource("load_balancer", node, node["name"]),
            type=text(node["type"]) or "application",
            scheme=text(node["scheme"]),
            address=text(node["dnsname"]) or id_,
            interface=Interface(vpcs.groups_of(groups[id_]), vpcs.subnets_of(subnets[id_])),
            listeners=_listeners([listeners[listener] for listener in listeners_of[id_]]),
        )
        for id_, node in (await owned(reader, _V2, "name type scheme dnsname")).items()
    }


async def _targets(
    reader: BulkReader,
    hosts: Hosts,
    functions: Mapping[str, Asset],
    balancers: Mapping[str, LoadBalancer],
) -> defaultdict[str, dict[tuple[str, ...], Target | None]]:
    """Return each load balancer's targets. One that takes no traffic, or is unknown, is None."""

    def target(kind: str, id_: str) -> Target | None:
        if kind == "lambda":
            return Target(functions[id_])
        if kind == "alb":
            return Target(balancers[id_].resource, interface=balancers[id_].interface)
        if kind == "ip":
            host, interface = hosts.by_private_address.get(id_, (None, None))
        else:
            host = hosts.by_id.get(id_)
            interface = host.interfaces[0] if host else None
        if host is None or not host.is_running:
            return None
        return Target(host.resource, interface=interface, is_by_address=kind == "ip")

    found: defaultdict[str, dict[tuple[str, ...], Target | None]] = defaultdict(dict)
    for label, kind in _TARGET_TYPES.items():
        links = await reader.links(_V2, "EXPOSE", label, "port", "protocol")
        for balancer, id_, port, protocol in links:
            bare = target(kind, str(id_))
            for transport in _transports(protocol):
                placed = bare and replace(bare, protocol=transport, port=number(port))
                found[str(balancer)][kind, str(id_), transport, text(port)] = placed
    return found


def _with_presumed(targets: list[Target], groups: list[Node]) -> Iterator[Target]:
    """Add the ports of the other target groups, where a target's one link may hide them."""
    yield from targets
    linked_ports = {target.port for target in targets}
    for target in targets:
        kind = "ip" if target.is_by_address else "instance"
        if target.resource.kind not in ("instance", "task"):
            continue
        for group in groups:
            port = number(group["port"])
            if group["target_type"] == kind and port is not None and port not in linked_ports:
                for transport in _transports(group["protocol"]):
                    yield replace(target, protocol=transport, port=port, is_presumed=True)


async def _classic(
    reader: BulkReader, vpcs: Vpcs, hosts: Hosts, newer: set[str]
) -> list[LoadBalancer]:
    # Their old label is now on every provider's load balancers.
    label = "AWSLoadBalancer" if reader.has("AWSLoadBalancer") else "LoadBalancer"
    every = await owned(reader, label, "name scheme dnsname")
    nodes = {id_: node for id_, node in every.items() if node["account"] and id_ not in newer}
    if not nodes:
        return []
    groups = await reader.targets(label, IN_GROUP, GROUP)
    subnets = await reader.targets(label, "PART_OF_SUBNET", SUBNET)
    instances = await reader.targets(label, "EXPOSE", INSTANCE)
    listeners = await reader.by_id("AWSELBListener", "port protocol instance_port")
    listeners_of = await reader.targets(label, "ELB_LISTENER", "AWSELBListener")
    found = []
    for id_, node in nodes.items():
        own = [listeners[listener] for listener in listeners_of[id_]]
        targets = tuple(
            Target(
                resource=host.resource,
                port=number(listener["instance_port"]),
                interface=host.interfaces[0],
                listener_port=number(listener["port"]),
            )
            for instance in instances[id_]
            if (host := hosts.by_id.get(instance)) and host.is_running
            for listener in own
        )
        arn_form = f"elasticloadbalancing:loadbalancer/{node['name']}"
        balancer = LoadBalancer(
            resource=resource("load_balancer", node, node["name"], arn_form),
            type="classic",
            scheme=text(node["scheme"]),
            address=text(node["dnsname"]) or id_,
            interface=Interface(vpcs.groups_of(groups[id_]), vpcs.subnets_of(subnets[id_])),
            listeners=_listeners(own),
            targets=targets,
        )
        found.append(balancer)
    return found
