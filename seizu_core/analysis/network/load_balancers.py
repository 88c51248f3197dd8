"""This module finds the ways to a load balancer's listeners, and through them to its targets."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.answers import Certainty, by_certainty, weakest
from seizu_core.analysis.network.addresses import (
    FAMILIES,
    MOST_OF_THE_INTERNET,
    block,
    blocks,
    share_of_internet,
)
from seizu_core.analysis.network.direct import Openings, exposure_of, strongest
from seizu_core.analysis.network.model import (
    Interface,
    Listener,
    LoadBalancer,
    Rule,
    SecurityGroup,
    Target,
)
from seizu_core.analysis.network.openings import NO_SOURCE
from seizu_core.analysis.network.ranges import ALL_PORTS, Ranges
from seizu_core.analysis.network.results import Asset, Exposure, traffic
from seizu_core.analysis.network.subnets import blocks_inside

_NO_GROUP = SecurityGroup(id="", name="", inbound=(Rule("", "all", ALL_PORTS, ("0.0.0.0/0",)),))
_PRIVATE = blocks(("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"), 4)
_DYNAMIC_PORTS = Ranges.between(49153, 60999)
"""Every container runtime that ECS uses gives out these ports."""


class _Admission(Struct, frozen=True):
    """This rule of a target lets the load balancer in."""

    certainty: Certainty
    group: SecurityGroup | None = None
    rule: Rule | None = None
    source: str = ""
    notes: tuple[str, ...] = ()


def lacks_rules(balancer: LoadBalancer) -> bool:
    """Return True if the graph lacks its groups. Only a network load balancer may have none."""
    interface = balancer.interface
    return interface.lacks_rules and (balancer.type != "network" or bool(interface.groups))


def balanced_exposures(
    balancer: LoadBalancer, others: Mapping[Asset, LoadBalancer], known: Openings
) -> list[Exposure]:
    """Return the ways to a load balancer that faces the internet, and to what is behind it."""
    if balancer.is_private:
        return []
    fronts = strongest(_listening(balancer, known))
    found = list(fronts)
    for behind in _forwarded(balancer, fronts):
        found.append(behind)
        # A network load balancer may have an application load balancer as its target.
        inner = others.get(behind.resource)
        if inner is not None and inner.type == "application":
            found += _forwarded(inner, [behind])
    return strongest(found)


def _listening(balancer: LoadBalancer, known: Openings) -> Iterator[Exposure]:
    interface = balancer.interface
    if balancer.type == "network" and not interface.groups:
        interface = replace(interface, groups=(_NO_GROUP,))
    for listener in balancer.listeners:
        for family in FAMILIES:
            for whole in known.of(interface, family):
                opening = whole.cut_to(listener.protocol, Ranges.only(listener.port))
                # The graph does not say whether it has IPv6, so only a recorded range counts.
                if opening and (family == 4 or opening.sources):
                    found = exposure_of(balancer.resource, opening, balancer.address)
                    yield _qualified(found, balancer, listener)


def _qualified(found: Exposure, balancer: LoadBalancer, listener: Listener) -> Exposure:
    if listener.needs_certificate:
        found = _weakened(found, "conditional", "only with a client certificate that it trusts")
    if not balancer.scheme:
        found = _weakened(found, "unknown", "the graph does not say whether it is internal")
    return found


def _weakened(found: Exposure, certainty: Certainty, note: str) -> Exposure:
    return replace(found, certainty=weakest(found.certainty, certainty), notes=(note, *found.notes))


def _forwarded(balancer: LoadBalancer, fronts: Sequence[Exposure]) -> Iterator[Exposure]:
    opened = {front.ports.first for front in fronts}
    closed = {listener.port for listener in balancer.listeners} - opened
    for target in balancer.targets:
        leading = [
            front
            for front in fronts
            if front.protocol == target.protocol
            and (target.listener_port is None or target.listener_port in front.ports)
        ]
        admission = _admission(balancer, target) if leading else None
        if admission is None:
            continue
        front = min(leading, key=by_certainty)
        found = _behind(front, balancer, target, admission)
        if closed and target.listener_port is None:
            note = f"the graph does not say which listener of {balancer.resource.name} leads to it"
            found = replace(found, notes=(*found.notes, note))
        if target.is_presumed:
            note = f"the graph does not say whether it is in the target group of port {target.port}"
            found = _weakened(found, "unknown", note)
        yield found


def _behind(
    front: Exposure, balancer: LoadBalancer, target: Target, admission: _Admission
) -> Exposure:
    ports = Ranges() if target.port is None else Ranges.only(target.port)
    how = f"{balancer.resource.name} forwards to it"
    if ports:
        how += f" on {traffic(target.protocol, ports)}"
    proof = [*front.proof, how]
    if admission.group:
        proof.append(f"security group {admission.group.name} lets in {admission.source}")
    return Exposure(
        resource=target.resource,
        certainty=weakest(front.certainty, admission.certainty),
        how=how,
        through=front.through or front.resource,
        address=front.address,
        protocol=target.protocol,
        ports=ports,
        sources=front.sources,
        group=admission.group.id if admission.group else "",
        group_name=admission.group.name if admission.group else "",
        rule=admission.rule.id if admission.rule else "",
        proof=tuple(proof),
        notes=(*admission.notes, *front.notes),
    )


def _admission(balancer: LoadBalancer, target: Target) -> _Admission | None:
    """Return the surest way by which the target takes the load balancer's traffic, if any."""
    interface, port = target.interface, target.port
    if interface is None:
        return _Admission("certain")
    if interface.lacks_rules or port is None:
        missing = "its security groups were" if port is not None else "its port was"
        return _Admission("certain", notes=(f"{missing} not synced, and could block it",))
    if _is_cut_off(balancer, interface, target.protocol, port):
        return None
    rules = [(group, rule) for group in interface.groups for rule in group.inbound]
    found = [
        admission
        for group, rule in rules
        if rule.covers(target.protocol, port)
        for admission in _admissions(balancer, target, group, rule)
    ]
    if not found and not target.is_by_address and balancer.type != "classic":
        note = "the graph does not give the port at which the target was registered"
        found = [
            replace(admission, certainty="unknown", notes=(note,))
            for group, rule in rules
            if rule.protocol == target.protocol and not _DYNAMIC_PORTS - rule.ports
            for admission in _admissions(balancer, target, group, rule)
        ]
    return min(found, key=by_certainty, default=None)


def _is_cut_off(balancer: LoadBalancer, interface: Interface, protocol: str, port: int) -> bool:
    """Return True if the load balancer's outbound rules, or the target's ACL, stop it."""
    groups = balancer.interface.groups
    may_send = not groups or any(
        group.outbound is None
        or not group.is_synced
        or any(rule.covers(protocol, port) for rule in group.outbound)
        for group in groups
    )
    own = balancer.interface.subnets
    # An ACL does not filter within its subnet, and a client's own address may be what it sees.
    is_filtered = balancer.type != "network" and all(
        subnet not in own and blocks_inside(subnet, _own_addresses(balancer), protocol, port)
        for subnet in interface.subnets
    )
    return is_filtered or not may_send


def _own_addresses(balancer: LoadBalancer) -> Ranges:
    cidrs = [subnet.cidr for subnet in balancer.interface.subnets]
    return blocks(cidrs, 4) if all(cidrs) else _PRIVATE


def _admissions(
    balancer: LoadBalancer, target: Target, group: SecurityGroup, rule: Rule
) -> Iterator[_Admission]:
    def admitted(certainty: Certainty, source: str, note: str = "") -> _Admission:
        return _Admission(certainty, group, rule, source, (note,) if note else ())

    named = [own.name for own in balancer.interface.groups if own.id in group.peers]
    if named and (not rule.cidrs or all(other.cidrs for other in group.inbound)):
        yield admitted("certain", f"security group {named[0]}")
    elif named:
        yield admitted("unknown", f"security group {named[0]}", "perhaps on another port")
    elif rule in group.unexplained_rules(4):
        yield admitted("unknown", "a source that is not recorded", NO_SOURCE)
    inside = [cidr for cidr in rule.cidrs if block(cidr, 4) & _own_addresses(balancer)]
    # By default, a network load balancer shows an instance the client's address, not its own.
    keeps_client = balancer.type == "network" and (
        target.protocol == "udp" or not target.is_by_address
    )
    if keeps_client and share_of_internet(blocks(rule.cidrs, 4), 4) >= MOST_OF_THE_INTERNET:
        yield admitted("certain", " + ".join(rule.cidrs))
    elif keeps_client and inside and target.protocol == "tcp":
        note = "only if the target group does not preserve client addresses, which is not recorded"
        yield admitted("unknown", inside[0], note)
    elif inside and not keeps_client:
        is_placed = all(subnet.cidr for subnet in balancer.interface.subnets)
        is_anyone = block(inside[0], 4).size > _PRIVATE.size
        note = f"the subnets of {balancer.resource.name} are not recorded, and may be outside it"
        yield admitted("certain", inside[0], "" if is_placed or is_anyone else note)
