"""This module loads security groups, and subnets with their route tables and network ACLs."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from seizu_core.analysis.bulk import BulkReader, Node, flag, number, text
from seizu_core.analysis.network.addresses import is_block
from seizu_core.analysis.network.loading.nodes import owned, protocol_and_ports
from seizu_core.analysis.network.model import (
    UNKNOWN_SUBNET,
    Acl,
    AclEntry,
    Route,
    RouteTable,
    Rule,
    SecurityGroup,
    Subnet,
)

GROUP = "AWSEC2SecurityGroup"
SUBNET = "AWSEC2Subnet"
IN_GROUP = "MEMBER_OF_EC2_SECURITY_GROUP"
_TABLE = "AWSEC2RouteTable"
_ASSOCIATION = "AWSEC2RouteTableAssociation"
_ACL = "AWSEC2NetworkAcl"
_RULE_PROPERTIES = "protocol fromport toport"
_TARGETS = (
    "gateway_id network_interface_id instance_id nat_gateway_id transit_gateway_id "
    "egress_only_internet_gateway_id carrier_gateway_id"
)


class Vpcs(Struct, frozen=True):
    groups: dict[str, SecurityGroup]
    subnets: dict[str, Subnet]

    def groups_of(self, ids: Iterable[str]) -> tuple[SecurityGroup, ...]:
        return tuple(self.groups[id_] for id_ in sorted(set(ids)))

    def subnets_of(self, ids: Iterable[str]) -> tuple[Subnet, ...]:
        found = tuple(self.subnets[id_] for id_ in sorted(set(ids)) if id_ in self.subnets)
        return found or (UNKNOWN_SUBNET,)


async def load_vpcs(reader: BulkReader) -> Vpcs:
    return Vpcs(await _groups(reader), await _subnets(reader))


async def _groups(reader: BulkReader) -> dict[str, SecurityGroup]:
    inbound = await reader.by_id("AWSIpPermissionInbound", _RULE_PROPERTIES)
    every = await reader.by_id("AWSIpRule", _RULE_PROPERTIES)
    ranges = await reader.by_id("AWSIpRange", "range")
    sources = await reader.sources("AWSIpRange", "MEMBER_OF_IP_RULE", "AWSIpPermissionInbound")
    inbound_of = await reader.sources("AWSIpPermissionInbound", IN_GROUP, GROUP)
    rules_of = await reader.sources("AWSIpRule", IN_GROUP, GROUP)
    peers = await reader.targets(GROUP, "ALLOWS_TRAFFIC_FROM", GROUP)
    outbound = {id_: node for id_, node in every.items() if id_ not in inbound}

    def inbound_rule(id_: str) -> Rule:
        cidrs = (text(ranges[source]["range"]) or source for source in sources[id_])
        return Rule(id_, *protocol_and_ports(inbound[id_]), tuple(filter(is_block, cidrs)))

    groups = {}
    for id_, node in (await owned(reader, GROUP, "name")).items():
        leaving = [rule for rule in rules_of[id_] if rule in outbound]
        groups[id_] = SecurityGroup(
            id=id_,
            name=text(node["name"]) or id_,
            account=node["account"],
            inbound=tuple(map(inbound_rule, inbound_of[id_])),
            outbound=tuple(Rule(rule, *protocol_and_ports(outbound[rule])) for rule in leaving)
            if outbound
            else None,
            peers=frozenset(peers[id_]),
            # The sync of instances makes a group's node too, but with no name.
            is_synced=bool(node["name"] or inbound_of[id_] or leaving),
        )
    return groups


async def _subnets(reader: BulkReader) -> dict[str, Subnet]:
    nodes = await reader.by_id(SUBNET, "cidr_block availability_zone vpc_id")
    if not nodes:
        return {}
    linked_vpcs = await reader.targets(SUBNET, "MEMBER_OF_AWS_VPC", "AWSVpc")
    tables = await _route_tables(reader)
    own_acls, acls_in_use = await _acls(reader)
    subnets = {}
    for id_, node in nodes.items():
        vpc = text(node["vpc_id"]) or next(iter(linked_vpcs[id_]), "")
        subnets[id_] = Subnet(
            id=id_,
            cidr=text(node["cidr_block"]),
            zone=text(node["availability_zone"]),
            table=tables.get(id_) or tables.get(vpc),
            acls=tuple(own_acls[id_] or acls_in_use[vpc]),
        )
    return subnets


async def _route_tables(reader: BulkReader) -> dict[str, RouteTable]:
    """Return each subnet's own table by its id, and each VPC's main table by the VPC's."""
    nodes = await reader.by_id(_TABLE, "main vpc_id")
    routes = await reader.by_id(
        "AWSEC2Route", f"destination_cidr_block destination_ipv6_cidr_block state {_TARGETS}"
    )
    routes_of = await reader.targets(_TABLE, "ROUTE", "AWSEC2Route")
    gateways = await reader.targets("AWSEC2Route", "ROUTES_TO_GATEWAY", "AWSInternetGateway")
    vpcs = await reader.targets(_TABLE, "MEMBER_OF_AWS_VPC", "AWSVpc")
    associations = await reader.by_id(_ASSOCIATION, "main subnet_id gateway_id association_state")
    associations_of = await reader.targets(_TABLE, "ASSOCIATION", _ASSOCIATION)
    subnets = await reader.targets(_ASSOCIATION, "ASSOCIATED_SUBNET", SUBNET)

    def vpc_of(table: str) -> str:
        return text(nodes[table]["vpc_id"]) or next(iter(vpcs[table]), "")

    def in_force(table: str) -> list[Node]:
        found = (associations[id_] for id_ in associations_of[table])
        return [node for node in found if node["association_state"] in (None, "associated")]

    # A table on the gateway itself sends what arrives through a firewall or an appliance.
    inspected = {vpc_of(id_) for id_ in nodes if any(a["gateway_id"] for a in in_force(id_))}
    tables: dict[str, RouteTable] = {}
    for id_, node in nodes.items():
        is_main = any(flag(found["main"]) for found in (node, *in_force(id_)))
        own = (_route(routes[r], gateways[r], vpc_of(id_) in inspected) for r in routes_of[id_])
        table = RouteTable(id_, tuple(own), is_main)
        places = [vpc_of(id_)] if is_main else []
        for association in in_force(id_):
            places += [text(association["subnet_id"]), *subnets[association["id"]]]
        tables |= dict.fromkeys(filter(None, places), table)
    return tables


def _route(node: Node, gateways: list[str], is_inspected: bool) -> Route:
    destination = text(node["destination_cidr_block"] or node["destination_ipv6_cidr_block"])
    target = next((text(node[key]) for key in _TARGETS.split() if node[key]), "")
    target = next(iter(gateways), target)
    if node["state"] == "blackhole":
        return Route(destination, target, "elsewhere")
    if gateways or target.startswith("igw-"):
        return Route(destination, target, "internet")
    if is_inspected and target.startswith(("vpce-", "eni-", "i-")):
        return Route(destination, target, "appliance")
    return Route(destination, target, "elsewhere")


async def _acls(
    reader: BulkReader,
) -> tuple[defaultdict[str, list[Acl]], defaultdict[str, list[Acl]]]:
    """Return the ACL of each subnet that has one recorded, and those that each VPC may use."""
    nodes = await reader.by_id(_ACL, "network_acl_id vpc_id is_default")
    entries = await reader.by_id(
        "AWSEC2NetworkAclRule",
        f"rulenumber ruleaction egress cidrblock ipv6cidrblock {_RULE_PROPERTIES}",
    )
    entries_of = await reader.sources("AWSEC2NetworkAclRule", "MEMBER_OF_NACL", _ACL)
    subnets = await reader.targets(_ACL, "PART_OF_SUBNET", SUBNET)
    by_subnet: defaultdict[str, list[Acl]] = defaultdict(list)
    by_vpc: defaultdict[str, list[Acl]] = defaultdict(list)
    # Where links were made at all, an ACL with none is not in use.
    linked_vpcs = {node["vpc_id"] for id_, node in nodes.items() if subnets[id_]}
    for id_, node in nodes.items():
        own = [entries[entry] for entry in entries_of[id_]]
        if not own:
            continue
        acl = Acl(
            id=text(node["network_acl_id"]) or id_,
            inbound=_entries(entry for entry in own if not flag(entry["egress"])),
            outbound=_entries(entry for entry in own if flag(entry["egress"])),
        )
        for subnet in subnets[id_]:
            by_subnet[subnet].append(acl)
        may_be_used = subnets[id_] or flag(node["is_default"]) or node["vpc_id"] not in linked_vpcs
        if node["vpc_id"] and may_be_used:
            by_vpc[text(node["vpc_id"])].append(acl)
    return by_subnet, by_vpc


def _entries(nodes: Iterable[Node]) -> tuple[AclEntry, ...]:
    return tuple(sorted(map(_entry, nodes), key=lambda entry: entry.number))


def _entry(node: Node) -> AclEntry:
    protocol, ports = protocol_and_ports(node)
    return AclEntry(
        number=number(node["rulenumber"]) or 0,
        allows=text(node["ruleaction"]).lower() == "allow",
        protocol=protocol,
        ports=ports,
        cidr=text(node["cidrblock"] or node["ipv6cidrblock"]),
        # Cartography 0.143 looks for the ports under names that AWS does not use.
        has_ports=protocol not in ("tcp", "udp") or node["fromport"] is not None,
    )
