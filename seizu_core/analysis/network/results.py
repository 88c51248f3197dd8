"""These types hold what the network analysis finds."""

from fnmatch import fnmatchcase
from typing import Literal, TypeAlias

from msgspec import Struct, field

from seizu_core.analysis.answers import Certainty
from seizu_core.analysis.network.ranges import ALL_PORTS, Ranges

Kind: TypeAlias = Literal[
    "instance", "task", "function", "database", "load_balancer", "cluster", "key", "snapshot"
]

BEHIND_LOAD_BALANCERS: set[Kind] = {"load_balancer", "instance", "task", "function"}
PROTOCOLS_WITH_PORTS = ("tcp", "udp", "all")


def traffic(protocol: str, ports: Ranges) -> str:
    """Name some traffic in words, such as "tcp 22" or "all traffic"."""
    if protocol == "all":
        return "all traffic" if ports == ALL_PORTS else f"tcp {ports}"
    if protocol in PROTOCOLS_WITH_PORTS:
        return f"every {protocol} port" if ports == ALL_PORTS else f"{protocol} {ports}"
    return f"protocol {protocol}" if protocol.isdigit() else protocol


class Asset(Struct, frozen=True, order=True):
    kind: Kind
    name: str
    """This is its Name tag, its own name, or else its id."""
    arn: str
    id: str
    """This is the node's `id` property."""
    account: str = ""
    region: str = ""


class Exposure(Struct, frozen=True):
    """An exposure is one way in from the internet."""

    resource: Asset
    certainty: Certainty
    how: str
    through: Asset | None = None
    """This is the load balancer that faces the internet, if the way is not direct."""
    address: str = ""
    protocol: str = ""
    ports: Ranges = field(default_factory=Ranges)
    """These are the ports of the resource itself, not of a load balancer before it."""
    sources: tuple[str, ...] = ()
    group: str = ""
    group_name: str = ""
    rule: str = ""
    actions: tuple[str, ...] = ()
    """Anyone may do these to a function or a key."""
    proof: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """These say why it is not certain, and what was not seen that could only remove it."""

    @property
    def gives_foothold(self) -> bool:
        """Return True if a workload's code takes the traffic, so that a flaw gives its role."""
        if self.resource.kind == "function":
            return self.through is not None or any(map(_runs_code, self.actions))
        is_workload = self.resource.kind in ("instance", "task")
        return is_workload and self.protocol in PROTOCOLS_WITH_PORTS


def _runs_code(action: str) -> bool:
    running = ("invokefunction", "invokefunctionurl", "invokeasync", "updatefunctioncode")
    return any(fnmatchcase(f"lambda:{name}", action.lower()) for name in running)


class NetworkGap(Struct, frozen=True):
    """The graph lacks this, and that could hide an exposure."""

    kinds: frozenset[Kind]
    """It could hide the exposure of these kinds of resource."""
    account: str
    problem: str
    """This says what the resource has, in words that follow "2 instances have"."""
    syncs: str
    """These parts of Cartography's AWS module would supply it. Commas separate them."""
    resource: Asset | None = None
    """This is None if it is the account that has the problem."""

    @classmethod
    def about(cls, resource: Asset, problem: str, syncs: str) -> "NetworkGap":
        kinds = BEHIND_LOAD_BALANCERS if resource.kind == "load_balancer" else {resource.kind}
        return cls(frozenset(kinds), resource.account, problem, syncs, resource)
