"""This module finds the public addresses that a subnet's routes and network ACL let through."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.network.addresses import INTERNET, Family, block
from seizu_core.analysis.network.model import Acl, AclEntry, Route, RouteTable, Subnet
from seizu_core.analysis.network.ranges import ALL_PORTS, Ranges

CLIENT_PORTS = Ranges.between(1024, 65535)
_NEARLY_ALL = 0.99
_ANY_ACL = "every network ACL that its subnet may have lets it through"


class Inflow(Struct, frozen=True):
    """These sources get through, for these reasons."""

    sources: Ranges
    proof: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    def __and__(self, other: "Inflow") -> "Inflow":
        return Inflow(
            sources=self.sources & other.sources,
            proof=self.proof + other.proof,
            notes=self.notes + other.notes,
            conditions=self.conditions + other.conditions,
        )


def acl_ports(subnet: Subnet) -> Iterator[Ranges]:
    """Yield each range of ports that the subnet may treat apart from the rest."""
    return (entry.ports for acl in subnet.acls for entry in acl.inbound)


def passage(subnet: Subnet, family: Family, protocol: str, port: int) -> Inflow:
    """Return who can exchange packets with this port of a public address in the subnet."""
    if not subnet.id:
        note = "its subnet is not recorded, so routes and network ACLs were not checked"
        return Inflow(INTERNET[family], notes=(note,))
    return _routed(subnet, family) & _filtered(subnet, family, protocol, port)


def blocks_inside(subnet: Subnet, sources: Ranges, protocol: str, port: int) -> bool:
    """Return True if the subnet's ACL surely stops these private addresses."""
    return bool(subnet.acls) and not any(
        _through_acl(acl, 4, protocol, port, sources).sources for acl in subnet.acls
    )


def _routed(subnet: Subnet, family: Family) -> Inflow:
    table = subnet.table
    if table is None or not table.routes:
        note = "the routes of its subnet were not synced, and could block it"
        return Inflow(INTERNET[family], notes=(note,))
    taken = list(_routes_taken(table, family))
    name = f"the main route table {table.id}" if table.is_main else f"route table {table.id}"
    ways_out = [(route, to) for route, to in taken if route.leads_to != "elsewhere"]
    sources = Ranges.union(to for _, to in ways_out)
    if ways_out:
        widest = max(ways_out, key=lambda way: way[1].size)[0]
        proof = f"{name} sends {widest.destination} to {widest.target}"
        passing = (f"the firewall or appliance {widest.target} passes it",)
        return Inflow(sources, (proof,), (), passing if widest.leads_to == "appliance" else ())
    for route in table.routes:
        if not route.destination and route.leads_to == "internet":
            condition = f"the prefix list that {name} sends to {route.target} holds the client"
            return Inflow(INTERNET[family], conditions=(condition,))
    return Inflow(Ranges())


def _routes_taken(table: RouteTable, family: Family) -> Iterator[tuple[Route, Ranges]]:
    """Yield each route with the public addresses for which it is the longest match."""
    left = INTERNET[family]
    for route in sorted(table.routes, key=lambda route: block(route.destination, family).size):
        if matched := left & block(route.destination, family):
            left -= matched
            yield route, matched


def _filtered(subnet: Subnet, family: Family, protocol: str, port: int) -> Inflow:
    everyone = INTERNET[family]
    if not subnet.acls:
        note = "the network ACL of its subnet was not synced, and could block it"
        return Inflow(everyone, notes=(note,))
    passages = [_through_acl(acl, family, protocol, port, everyone) for acl in subnet.acls]
    best = max(passages, key=lambda found: (found.sources.size, not found.conditions))
    if len({(found.sources, bool(found.conditions)) for found in passages}) == 1:
        return best if len(passages) == 1 else replace(best, proof=(_ANY_ACL,))
    note = "the graph does not say which network ACL its subnet has, and one could block it"
    return Inflow(best.sources, notes=(note,), conditions=best.conditions)


def _through_acl(acl: Acl, family: Family, protocol: str, port: int, sources: Ranges) -> Inflow:
    """Apply an ACL. An entry with no recorded ports is tried both as matching and as not."""
    if not any(block(entry.cidr, family) for entry in acl.inbound) and family == 6:
        # An ACL of a VPC with IPv6 always has a last rule for it, so its rules are missing.
        note = f"network ACL {acl.id} has no recorded IPv6 rules, which could block it"
        return Inflow(sources, notes=(note,))
    at_most = _both_ways(_assuming(acl, is_lenient=True), family, protocol, port, sources)
    at_least = _both_ways(_assuming(acl, is_lenient=False), family, protocol, port, sources)
    if at_least.sources.size >= at_most.sources.size * _NEARLY_ALL:
        return at_least
    condition = f"network ACL {acl.id} lets this port through: its rules' ports are not recorded"
    return Inflow(at_most.sources, conditions=(condition, *at_most.conditions))


def _assuming(acl: Acl, *, is_lenient: bool) -> Acl:
    def kept(entries: Sequence[AclEntry]) -> tuple[AclEntry, ...]:
        return tuple(entry for entry in entries if entry.has_ports or entry.allows == is_lenient)

    return Acl(acl.id, kept(acl.inbound), kept(acl.outbound))


def _both_ways(acl: Acl, family: Family, protocol: str, port: int, sources: Ranges) -> Inflow:
    """Return who gets in and is answered. An ACL keeps no state, so replies need a rule too."""
    admitted, inbound = _allowed(acl.inbound, family, protocol, port, sources)
    if inbound is None:
        return Inflow(Ranges())
    cuts = [entry.ports for entry in acl.outbound]
    for client_ports in (CLIENT_PORTS, ALL_PORTS - CLIENT_PORTS):
        replies = [
            (*_allowed(acl.outbound, family, protocol, piece.spans[0][0], admitted), piece)
            for piece in client_ports.split_at(cuts)
        ]
        answered, outbound, piece = max(replies, key=lambda reply: reply[0].size)
        if outbound is not None:
            proof = (
                f"network ACL {acl.id} lets it in by rule {inbound.number}, "
                f"and replies out by rule {outbound.number}"
            )
            odd = (f"the client sends from port {piece}, as {acl.id} lets no other replies out",)
            return Inflow(answered, (proof,), (), () if client_ports == CLIENT_PORTS else odd)
    return Inflow(Ranges())


def _allowed(
    entries: Sequence[AclEntry], family: Family, protocol: str, port: int, peers: Ranges
) -> tuple[Ranges, AclEntry | None]:
    """Return the peers whose first matching entry allows, and the entry that allows most."""
    left = peers
    allowed: list[tuple[Ranges, AclEntry]] = []
    for entry in entries:
        if entry.protocol in ("all", protocol) and port in entry.ports:
            matched = left & block(entry.cidr, family)
            left -= matched
            if matched and entry.allows:
                allowed.append((matched, entry))
    if not allowed:
        return Ranges(), None
    widest = max(allowed, key=lambda pair: pair[0].size)[1]
    return Ranges.union(matched for matched, _ in allowed), widest
