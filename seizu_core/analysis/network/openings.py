"""This module finds what a set of security groups, in a subnet, lets in from the internet."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.answers import Certainty
from seizu_core.analysis.network.addresses import (
    INTERNET,
    MOST_OF_THE_INTERNET,
    PART_OF_THE_INTERNET,
    Family,
    block,
    blocks,
    share_of_internet,
)
from seizu_core.analysis.network.model import Rule, SecurityGroup, Subnet
from seizu_core.analysis.network.ranges import ALL_PORTS, Ranges
from seizu_core.analysis.network.results import PROTOCOLS_WITH_PORTS, traffic
from seizu_core.analysis.network.subnets import Inflow, acl_ports, passage

NO_SOURCE = "the rule has no recorded source: Cartography drops IPv6 ranges and prefix lists"
_COMMON_PROTOCOLS = ("tcp", "udp", "icmp")


class Opening(Struct, frozen=True):
    group: SecurityGroup
    rule: Rule
    protocol: str
    ports: Ranges
    sources: tuple[str, ...]
    certainty: Certainty
    proof: tuple[str, ...] = ()
    """These clauses are only about the subnet."""
    notes: tuple[str, ...] = ()

    @property
    def how(self) -> str:
        what = traffic(self.protocol, self.ports)
        if not self.group.id:
            return f"{what} is open, with no security group"
        to = " + ".join(self.sources) or "a source that is not recorded"
        return f"{what} is open to {to} (security group {self.group.name})"

    def cut_to(self, protocol: str, ports: Ranges) -> "Opening | None":
        if self.protocol not in ("all", protocol) or not self.ports & ports:
            return None
        return replace(self, protocol=protocol, ports=self.ports & ports)


def openings(
    groups: Sequence[SecurityGroup], family: Family, subnet: Subnet | None = None
) -> list[Opening]:
    """Return what each rule lets in. With no subnet, judge the rules alone."""
    rules = [
        (group, rule)
        for group in groups
        for rule in group.inbound
        if blocks(rule.cidrs, family) & INTERNET[family]
    ]
    rules += [(group, rule) for group in groups for rule in group.unexplained_rules(family)]
    protocols = {rule.protocol for _, rule in rules}
    if "all" in protocols:
        protocols = (protocols - {"all"}) | set(_COMMON_PROTOCOLS)
    found: list[Opening] = []
    for protocol in sorted(protocols):
        relevant = [(group, rule) for group, rule in rules if rule.protocol in ("all", protocol)]
        cuts = [*(rule.ports for _, rule in relevant), *(acl_ports(subnet) if subnet else ())]
        for ports in Ranges.union(rule.ports for _, rule in relevant).split_at(cuts):
            port = ports.spans[0][0]
            way = passage(subnet, family, protocol, port) if subnet else Inflow(INTERNET[family])
            covering = [(group, rule) for group, rule in relevant if port in rule.ports]
            found += _openings_of_ports(covering, way, family, protocol, ports)
    return list(_merged(found))


def _openings_of_ports(
    rules: list[tuple[SecurityGroup, Rule]],
    way: Inflow,
    family: Family,
    protocol: str,
    ports: Ranges,
) -> Iterator[Opening]:
    def share(cidrs: Sequence[str]) -> float:
        return share_of_internet(blocks(cidrs, family) & way.sources, family)

    conditions = tuple(f"only if {condition}" for condition in way.conditions)
    together = share([cidr for _, rule in rules for cidr in rule.cidrs])
    is_open_to_all = together >= MOST_OF_THE_INTERNET
    threshold = MOST_OF_THE_INTERNET if is_open_to_all else PART_OF_THE_INTERNET
    # Narrow rules are to blame only where none is wide enough by itself.
    has_wide_rule = any(share(rule.cidrs) >= threshold for _, rule in rules)
    for group, rule in rules:
        notes = conditions
        own = share(rule.cidrs)
        certainty: Certainty
        if not rule.cidrs:
            if share_of_internet(way.sources, family) < PART_OF_THE_INTERNET:
                continue
            certainty, notes = "unknown", (NO_SOURCE, *notes)
        elif together < threshold or not own or (has_wide_rule and own < PART_OF_THE_INTERNET):
            continue
        elif is_open_to_all:
            certainty = "conditional" if conditions else "certain"
        else:
            certainty, notes = "conditional", ("only from a part of the internet", *notes)
        yield Opening(
            group=group,
            rule=rule,
            protocol=protocol,
            ports=ports,
            sources=_widest(rule.cidrs, family),
            certainty=certainty,
            proof=way.proof,
            notes=(*notes, *way.notes),
        )


def _widest(cidrs: Sequence[str], family: Family) -> tuple[str, ...]:
    """Return the public blocks that no other block of the rule holds."""
    kept: list[str] = []
    for cidr in sorted(cidrs, key=lambda cidr: (-block(cidr, family).size, block(cidr, family))):
        if (block(cidr, family) & INTERNET[family]) - blocks(kept, family):
            kept.append(cidr)
    return tuple(kept)


def _merged(found: list[Opening]) -> Iterator[Opening]:
    """Join the pieces of each rule again."""
    by_rule: dict[tuple[str, str, Certainty], dict[str, Opening]] = {}
    for piece in found:
        by_protocol = by_rule.setdefault((piece.group.id, piece.rule.id, piece.certainty), {})
        earlier = by_protocol.get(piece.protocol, piece)
        by_protocol[piece.protocol] = replace(
            earlier,
            ports=earlier.ports | piece.ports,
            proof=tuple(dict.fromkeys(earlier.proof + piece.proof)),
            notes=tuple(dict.fromkeys(earlier.notes + piece.notes)),
        )
    for by_protocol in by_rule.values():
        whole = {name for name, opening in by_protocol.items() if opening.ports == ALL_PORTS}
        if whole >= set(_COMMON_PROTOCOLS):
            yield replace(by_protocol["tcp"], protocol="all")
            continue
        for name, opening in by_protocol.items():
            yield opening if name in PROTOCOLS_WITH_PORTS else replace(opening, ports=Ranges())
