"""These parts of a VPC decide what reaches a resource."""

from typing import Literal

from msgspec import Struct

from seizu_core.analysis.network.addresses import Family
from seizu_core.analysis.network.ranges import Ranges
from seizu_core.analysis.network.results import Asset


class Rule(Struct, frozen=True):
    """This is a security group's rule. Cartography keeps its IPv4 sources, and no others."""

    id: str
    protocol: str
    ports: Ranges
    cidrs: tuple[str, ...] = ()

    def covers(self, protocol: str, port: int) -> bool:
        return self.protocol in ("all", protocol) and port in self.ports


class SecurityGroup(Struct, frozen=True, eq=False):
    id: str
    name: str
    account: str = ""
    inbound: tuple[Rule, ...] = ()
    outbound: tuple[Rule, ...] | None = None
    """This is None if the graph has no outbound rules at all."""
    peers: frozenset[str] = frozenset()
    """Its rules name these groups. The graph does not say which rule names which."""
    is_synced: bool = True
    """This is False if it is known only as the group of something else, without its rules."""

    def unexplained_rules(self, family: Family) -> list[Rule]:
        """Return the inbound rules whose source may be `::/0` or a prefix list.

        A group that is named explains them. Where IPv6 can arrive, it explains only one.
        """
        sourceless = [rule for rule in self.inbound if not rule.cidrs]
        is_explained = len(self.peers) >= len(sourceless) if family == 6 else bool(self.peers)
        return [] if is_explained else sourceless


class AclEntry(Struct, frozen=True):
    number: int
    allows: bool
    protocol: str
    ports: Ranges
    cidr: str
    has_ports: bool = True
    """This is False if it is for some TCP or UDP ports, but the graph does not say which."""


class Acl(Struct, frozen=True, eq=False):
    id: str
    inbound: tuple[AclEntry, ...]
    """The entries are in the order of their numbers."""
    outbound: tuple[AclEntry, ...]


class Route(Struct, frozen=True):
    destination: str
    """This is empty for a prefix list."""
    target: str
    leads_to: Literal["internet", "appliance", "elsewhere"]


class RouteTable(Struct, frozen=True, eq=False):
    id: str
    routes: tuple[Route, ...]
    is_main: bool = False


class Subnet(Struct, frozen=True, eq=False):
    id: str
    cidr: str = ""
    zone: str = ""
    table: RouteTable | None = None
    acls: tuple[Acl, ...] = ()
    """It has one of these ACLs. Cartography links an ACL to one subnet only."""


UNKNOWN_SUBNET = Subnet(id="")


class Interface(Struct, frozen=True):
    """A resource takes traffic at an interface."""

    groups: tuple[SecurityGroup, ...]
    subnets: tuple[Subnet, ...] = (UNKNOWN_SUBNET,)
    """It is reached if it is reached in any of them."""
    public_addresses: tuple[tuple[Family, str], ...] = ()
    standby_subnets: tuple[Subnet, ...] = ()
    """A database may move to these."""

    @property
    def has_ipv6(self) -> bool:
        return any(family == 6 for family, _ in self.public_addresses)

    @property
    def lacks_rules(self) -> bool:
        return not self.groups or not all(group.is_synced for group in self.groups)


class Host(Struct, frozen=True):
    """A host is an instance, a task or a database."""

    resource: Asset
    interfaces: tuple[Interface, ...]
    is_running: bool = True
    ports: Ranges | None = None
    """It listens on these TCP ports, if they are known."""
    doubt: str = ""
    """This says why it cannot be told whether its address is public."""


class Listener(Struct, frozen=True):
    protocol: str
    port: int
    needs_certificate: bool = False


class Target(Struct, frozen=True):
    resource: Asset
    protocol: str = "tcp"
    port: int | None = None
    interface: Interface | None = None
    """This is None for a function, which no security group guards."""
    listener_port: int | None = None
    """Only a classic load balancer records which listener leads to it."""
    is_by_address: bool = False
    is_presumed: bool = False
    """This is True if it may be in this group. Cartography keeps one group for each target."""


class LoadBalancer(Struct, frozen=True):
    resource: Asset
    type: str
    """This is `classic`, `application`, `network` or `gateway`."""
    scheme: str
    address: str
    interface: Interface
    listeners: tuple[Listener, ...] = ()
    targets: tuple[Target, ...] = ()

    @property
    def is_private(self) -> bool:
        return self.scheme == "internal" or self.type == "gateway"
