"""This module loads what has addresses of its own: instances, ECS tasks and databases."""

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.bulk import BulkReader, Node, flag, grouped, number, text
from seizu_core.analysis.network.addresses import Family, is_public_ipv6
from seizu_core.analysis.network.loading.nodes import owned, resource
from seizu_core.analysis.network.loading.vpcs import GROUP, IN_GROUP, SUBNET, Vpcs
from seizu_core.analysis.network.model import Host, Interface
from seizu_core.analysis.network.ranges import ALL_PORTS, Ranges
from seizu_core.analysis.network.results import Asset, NetworkGap

INSTANCE = "AWSEC2Instance"
_INTERFACE = "AWSNetworkInterface"
_TASK = "AWSECSTask"
_DATABASE = "AWSRDSInstance"
_GONE = ("terminated", "shutting-down")
_NOT_RUNNING = ("stopped", "stopping", "deprovisioning", "deleted")


class Hosts(Struct):
    by_id: dict[str, Host] = {}
    by_private_address: dict[str, tuple[Host, Interface]] = {}
    """The keys are the ids of the addresses' nodes."""
    gaps: list[NetworkGap] = []


class _InterfaceNode(Struct, frozen=True):
    node: Node
    interface: Interface
    private_addresses: list[str]


async def load_hosts(reader: BulkReader, vpcs: Vpcs) -> Hosts:
    hosts = Hosts()
    nodes = await reader.by_id("AWSElasticIPAddress", "public_ip network_interface_id instance_id")
    elastic = list(nodes.values())
    nics = await _nics(reader, vpcs, elastic)
    await _add_instances(hosts, reader, vpcs, nics, elastic)
    await _add_tasks(hosts, reader, nics)
    await _add_databases(hosts, reader, vpcs)
    return hosts


def _addresses(*given: object) -> tuple[tuple[Family, str], ...]:
    found: dict[str, Family] = {}
    for address in filter(None, map(text, given)):
        if ":" not in address:
            found[address] = 4
        elif is_public_ipv6(address):
            found[address] = 6
    return tuple((family, address) for address, family in found.items())


async def _nics(reader: BulkReader, vpcs: Vpcs, elastic: list[Node]) -> dict[str, _InterfaceNode]:
    nodes = await reader.by_id(
        _INTERFACE, "public_ip private_ip_address subnet_id device_index interface_type"
    )
    groups = await reader.targets(_INTERFACE, IN_GROUP, GROUP)
    subnets = await reader.targets(_INTERFACE, "PART_OF_SUBNET", SUBNET)
    private = await reader.by_id("AWSEC2PrivateIp", "public_ip")
    private_of = await reader.targets(_INTERFACE, "PRIVATE_IP_ADDRESS", "AWSEC2PrivateIp")
    more = await reader.targets(_INTERFACE, "IPV6_ADDRESS", "AWSEC2Ipv6Address")
    for address in elastic:
        more[text(address["network_interface_id"])].append(address["public_ip"])
    nics = {}
    for id_, node in nodes.items():
        secondary = [private[address]["public_ip"] for address in private_of[id_]]
        interface = Interface(
            groups=vpcs.groups_of(groups[id_]),
            # The sync of instances links every interface to the subnet of the first.
            subnets=vpcs.subnets_of([node["subnet_id"]] if node["subnet_id"] else subnets[id_]),
            public_addresses=_addresses(node["public_ip"], *secondary, *more[id_]),
        )
        nics[id_] = _InterfaceNode(node, interface, private_of[id_])
    return nics


async def _add_instances(
    hosts: Hosts,
    reader: BulkReader,
    vpcs: Vpcs,
    nics: dict[str, _InterfaceNode],
    elastic: list[Node],
) -> None:
    nodes = await owned(reader, INSTANCE, "state publicipaddress privateipaddress ipv6address")
    nics_of = await reader.targets(INSTANCE, "NETWORK_INTERFACE", _INTERFACE)
    groups = await reader.targets(INSTANCE, IN_GROUP, GROUP)
    subnets = await reader.targets(INSTANCE, "PART_OF_SUBNET", SUBNET)
    tags = await reader.by_id("AWSTag", "key value") if nodes else {}
    tags_of = await reader.targets(INSTANCE, "TAGGED", "AWSTag")
    elastic_of = grouped((address["instance_id"], address["public_ip"]) for address in elastic)
    for id_, node in nodes.items():
        if node["state"] in _GONE:
            continue
        name = next((tags[tag]["value"] for tag in tags_of[id_] if tags[tag]["key"] == "Name"), "")
        described = resource("instance", node, name, f"ec2:instance/{id_}")
        own = sorted((nics[nic] for nic in nics_of[id_]), key=lambda nic: _rank(nic, node))
        itself = Interface(
            groups=vpcs.groups_of(groups[id_]),
            subnets=vpcs.subnets_of(subnets[id_]),
            public_addresses=_addresses(
                node["publicipaddress"], node["ipv6address"], *elastic_of[id_]
            ),
        )
        interfaces = _interfaces(itself, [nic.interface for nic in own])
        _add(hosts, Host(described, interfaces, node["state"] not in _NOT_RUNNING), own)
        if any(not nic.node["interface_type"] for nic in own[1:]):
            problem = "a second network interface that was not synced"
            hosts.gaps.append(NetworkGap.about(described, problem, "ec2:network_interface"))


def _rank(nic: _InterfaceNode, instance: Node) -> tuple[bool, int]:
    """Sort the primary interface first."""
    is_primary = nic.node["private_ip_address"] == instance["privateipaddress"]
    return not is_primary, number(nic.node["device_index"]) or 0


def _interfaces(itself: Interface, nics: list[Interface]) -> tuple[Interface, ...]:
    """Give the primary interface what only the instance's own node records."""
    if not nics:
        return (itself,)
    first, *others = nics
    placed = {address for nic in nics for address in nic.public_addresses}
    unplaced = tuple(address for address in itself.public_addresses if address not in placed)
    groups = first.groups if others and first.groups else first.groups + itself.groups
    primary = Interface(
        groups=tuple(dict.fromkeys(groups)),
        subnets=first.subnets if first.subnets[0].id else itself.subnets,
        public_addresses=unplaced + first.public_addresses,
    )
    return (primary, *others)


def _add(hosts: Hosts, host: Host, nics: list[_InterfaceNode]) -> None:
    hosts.by_id[host.resource.id] = host
    for nic, interface in zip(nics, host.interfaces, strict=False):
        hosts.by_private_address |= dict.fromkeys(nic.private_addresses, (host, interface))


async def _add_tasks(hosts: Hosts, reader: BulkReader, nics: dict[str, _InterfaceNode]) -> None:
    nics_of = await reader.targets(_TASK, "NETWORK_INTERFACE", _INTERFACE)
    for id_, node in (await owned(reader, _TASK, "group last_status network_interface_id")).items():
        name = f"{text(node['group']).rpartition(':')[2]}/{id_.rpartition('/')[2][:8]}"
        described = resource("task", node, name.lstrip("/"))
        ids = dict.fromkeys([*nics_of[id_], text(node["network_interface_id"])])
        own = [nics[nic] for nic in ids if nic in nics]
        is_running = text(node["last_status"]).lower() not in _NOT_RUNNING
        _add(hosts, Host(described, tuple(nic.interface for nic in own), is_running), own)
        if is_running and node["network_interface_id"] and not own:
            problem = "a network interface that was not synced"
            hosts.gaps.append(NetworkGap.about(described, problem, "ec2:network_interface"))


async def _add_databases(hosts: Hosts, reader: BulkReader, vpcs: Vpcs) -> None:
    subnet_groups = await reader.targets(_DATABASE, "MEMBER_OF_DB_SUBNET_GROUP", "AWSDBSubnetGroup")
    subnets = await reader.targets("AWSDBSubnetGroup", "RESOURCE", SUBNET)
    names = {_DATABASE: "db_instance_identifier", "AWSRedshiftCluster": "cluster_identifier"}
    for label, name in names.items():
        groups = await reader.targets(label, IN_GROUP, GROUP)
        nodes = await owned(
            reader,
            label,
            f"{name} publicly_accessible endpoint_address endpoint_port availability_zone",
        )
        for id_, node in nodes.items():
            places = vpcs.subnets_of(s for group in subnet_groups[id_] for s in subnets[group])
            interface = Interface(vpcs.groups_of(groups[id_]), places)
            hosts.by_id[id_] = _database(resource("database", node, node[name]), node, interface)


def _database(described: Asset, node: Node, interface: Interface) -> Host:
    is_public = flag(node["publicly_accessible"])
    if is_public is not False:
        interface = replace(interface, public_addresses=((4, text(node["endpoint_address"])),))
    zone = node["availability_zone"]
    if here := tuple(subnet for subnet in interface.subnets if subnet.zone == zone):
        elsewhere = tuple(subnet for subnet in interface.subnets if subnet.zone != zone)
        interface = replace(interface, subnets=here, standby_subnets=elsewhere)
    port = number(node["endpoint_port"])
    doubt = "the graph does not say whether it is publicly accessible" if is_public is None else ""
    if port is None:
        return Host(described, (interface,), ports=ALL_PORTS, doubt=doubt or "its port is unknown")
    return Host(described, (interface,), ports=Ranges.only(port), doubt=doubt)
