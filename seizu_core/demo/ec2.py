"""Add instances, security groups and load balancers, with the exposure that Cartography derives."""

from collections.abc import Sequence

from msgspec import Struct

from seizu_core.demo import labels
from seizu_core.demo.account import DemoAccount
from seizu_core.demo.builder import DOMAIN, digest
from seizu_core.demo.iam import DemoPrincipal
from seizu_core.demo.vpc import ANYWHERE, Vpc
from seizu_core.types.graph_records import Property

ANYWHERE_IPV6 = "::/0"
OFFICE = "198.51.100.0/24"
INTERNAL = "10.0.0.0/8"
_TARGET_PORT = 8080
_IN_GROUP = "MEMBER_OF_EC2_SECURITY_GROUP"


class PortRule(Struct, frozen=True):
    source: str | None
    first_port: int | None = None
    """None opens every port and protocol, and is stored with no ports at all."""
    last_port: int | None = None


class DemoSecurityGroup(Struct, frozen=True):
    key: str
    open_to_anywhere: bool


class DemoLoadBalancer(Struct, frozen=True):
    key: str
    public: bool
    target_group: str


class Instance(Struct, frozen=True):
    key: str
    id: str


class Ingress(Struct, frozen=True):
    public_ip: str | None = None
    behind: DemoLoadBalancer | None = None
    second_interface: tuple[DemoSecurityGroup, str] | None = None
    """This is that interface's security group and public address."""


_PRIVATE = Ingress()


class Ec2:
    def __init__(self, account: DemoAccount, vpc: Vpc) -> None:
        self._account = account
        self._vpc = vpc
        self._graph = account.graph
        self._profiles: dict[str, str] = {}
        self._ranges: set[str] = set()
        # AWS gives every VPC this group. Its rule names the group itself, and so has no range.
        default = self.security_group("default", PortRule(None))
        self._graph.link(default.key, "ALLOWS_TRAFFIC_FROM", default.key)

    def security_group(self, name: str, *inbound: PortRule) -> DemoSecurityGroup:
        id = f"sg-0{digest(self._account.id + name, 16)}"
        key = self._account.add_regional(
            labels.SECURITY_GROUP, id, groupid=id, name=name, description=f"Traffic for {name}"
        )
        self._graph.link(self._vpc.key, _IN_GROUP, key)
        for rule in inbound:
            self._rule(labels.INBOUND_RULE, key, id, "IpPermissions", rule)
        self._rule(labels.OUTBOUND_RULE, key, id, "IpPermissionsEgress", PortRule(ANYWHERE))
        return DemoSecurityGroup(key, any(rule.source == ANYWHERE for rule in inbound))

    def load_balancer(
        self, name: str, group: DemoSecurityGroup, *, public: bool, ports: Sequence[int] = (443,)
    ) -> DemoLoadBalancer:
        host = f"{name}.elb.{DOMAIN}"
        targets = self._account.arn("elasticloadbalancing", f"targetgroup/{name}")
        key = self._account.add_regional(
            labels.LOAD_BALANCER,
            host,
            arn=self._account.arn("elasticloadbalancing", f"loadbalancer/app/{name}"),
            name=name,
            dnsname=host,
            type="application",
            scheme="internet-facing" if public else "internal",
            exposed_internet=public or None,
            createdtime=str(self._graph.ago(420)),
        )
        self._graph.link(key, _IN_GROUP, group.key)
        self._graph.link(key, "SUBNET", self._vpc.subnet(public=public))
        target_group = self._account.add_regional(
            labels.TARGET_GROUP,
            targets,
            arn=targets,
            name=name,
            port=_TARGET_PORT,
            protocol="HTTP",
            target_type="instance",
            vpc_id=self._vpc.id,
        )
        self._graph.link(key, "ELBV2_TARGET_GROUP", target_group)
        for port in ports:
            protocol = "HTTPS" if port == 443 else "HTTP"
            listener = self._account.add(
                labels.LISTENER,
                self._account.arn("elasticloadbalancing", f"listener/app/{name}/{port}"),
                port=port,
                protocol=protocol,
                ssl_policy="ELBSecurityPolicy-TLS13-1-2-2021-06" if port == 443 else None,
            )
            self._graph.link(key, "ELBV2_LISTENER", listener)
        return DemoLoadBalancer(key, public, targets)

    def instance(
        self,
        name: str,
        group: DemoSecurityGroup,
        ingress: Ingress = _PRIVATE,
        *,
        role: DemoPrincipal | None = None,
        imdsv1: bool = False,
        encrypted: bool = True,
        **overrides: Property,
    ) -> Instance:
        public_ip, behind, second = ingress.public_ip, ingress.behind, ingress.second_interface
        account, graph = self._account, self._graph
        id = f"i-0{digest(name, 16)}"
        address = self._vpc.next_address(public=bool(public_ip))
        exposure: list[Property] = []
        groups = [group, second[0]] if second else [group]
        if public_ip and any(each.open_to_anywhere for each in groups):
            exposure.append("direct")
        if behind and behind.public:
            exposure.append("elbv2")
        launched = graph.ago(graph.random.randint(190, 500))
        properties: dict[str, Property] = {
            "instanceid": id,
            "arn": account.arn("ec2", f"instance/{id}"),
            "state": "running",
            "instancetype": graph.random.choice(["t3.medium", "m6i.large", "c6i.xlarge"]),
            "imageid": f"ami-0{digest(account.region, 16)}",
            "availabilityzone": account.region + graph.random.choice("abc"),
            "launchtime": launched,
            "launchtimeunix": str(launched.timestamp()),
            "privateipaddress": address,
            "publicipaddress": public_ip,
            "exposed_internet": bool(exposure) or None,
            "exposed_internet_type": exposure or None,
            "metadatahttpendpoint": "enabled",
            "metadatahttptokens": "optional" if imdsv1 else "required",
            "iaminstanceprofile": _profile_arn(role) if role else None,
        }
        key = account.add_regional(labels.INSTANCE, id, **properties | overrides)
        account.tag(key, "Name", name)
        graph.link(key, _IN_GROUP, group.key)
        graph.link(key, "PART_OF_SUBNET", self._vpc.subnet(public=bool(public_ip)))
        self._interface(key, 0, group, address, public_ip)
        if second:
            second_group, second_ip = second
            self._interface(key, 1, second_group, self._vpc.next_address(public=True), second_ip)
        if behind:
            graph.link(
                behind.key,
                "EXPOSE",
                key,
                port=_TARGET_PORT,
                protocol="HTTP",
                target_group_arn=behind.target_group,
            )
        if role:
            graph.link(key, "INSTANCE_PROFILE", self._profile(role))
            graph.link(key, "STS_ASSUMEROLE_ALLOW", role.key)
            graph.link(key, "ASSUMES", role.key)
        graph.link(self.volume(name, encrypted=encrypted), "ATTACHED_TO", key)
        return Instance(key, id)

    def volume(self, name: str, *, encrypted: bool, state: str = "in-use") -> str:
        id = f"vol-0{digest(f'{name}/root', 16)}"
        return self._account.add_regional(
            labels.VOLUME,
            id,
            volumeid=id,
            arn=self._account.arn("ec2", f"volume/{id}"),
            encrypted=encrypted,
            state=state,
            type="gp3",
            size=self._graph.random.choice([20, 50, 100, 500]),
        )

    def _interface(
        self,
        instance: str,
        index: int,
        group: DemoSecurityGroup,
        address: str,
        public_ip: str | None,
    ) -> None:
        interface = self._account.add_regional(
            labels.NETWORK_INTERFACE,
            f"eni-0{digest(f'{instance}/{index}', 16)}",
            status="in-use",
            interface_type="interface",
            device_index=index,
            private_ip_address=address,
            public_ip=public_ip,
            subnet_id=self._vpc.subnet_id(public=bool(public_ip)),
        )
        self._graph.link(instance, "NETWORK_INTERFACE", interface)
        self._graph.link(interface, _IN_GROUP, group.key)
        self._graph.link(interface, "PART_OF_SUBNET", self._vpc.subnet(public=bool(public_ip)))

    def _profile(self, role: DemoPrincipal) -> str:
        arn = _profile_arn(role)
        if arn not in self._profiles:
            name = arn.rpartition("/")[2]
            self._profiles[arn] = self._account.add(
                labels.INSTANCE_PROFILE, arn, arn=arn, instance_profile_name=name, path="/"
            )
            self._graph.link(self._profiles[arn], "ASSOCIATED_WITH", role.key)
        return self._profiles[arn]

    def _rule(
        self, kind: labels.Labels, group: str, group_id: str, side: str, rule: PortRule
    ) -> None:
        protocol = "-1" if rule.first_port is None else "tcp"
        last_port = rule.last_port or rule.first_port
        id = f"{group_id}/{side}/{rule.first_port}{last_port}{protocol}"
        key = self._account.add(
            kind,
            id,
            ruleid=id,
            groupid=group_id,
            protocol=protocol,
            fromport=rule.first_port,
            toport=last_port,
        )
        self._graph.link(key, _IN_GROUP, group)
        if rule.source is None or rule.source == ANYWHERE_IPV6:
            return  # Cartography keeps only IPv4 ranges.
        source = self._graph.shared(labels.IP_RANGE, rule.source, range=rule.source)
        self._graph.link(source, "MEMBER_OF_IP_RULE", key)
        if source not in self._ranges:
            self._ranges.add(source)
            self._graph.link(self._account.key, "RESOURCE", source)


def _profile_arn(role: DemoPrincipal) -> str:
    return role.arn.replace(":role/", ":instance-profile/")
