"""This module reads what runs as a role, who signs in to one, and what techniques require."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct, field

from seizu_core.analysis.answers import AwsEntity, StepKind
from seizu_core.analysis.bulk import BulkReader, flag, grouped, joined
from seizu_core.analysis.iam.estate import Estate
from seizu_core.analysis.iam.loading_resources import RESOURCE_LABELS
from seizu_core.analysis.iam.truth import UNKNOWN, YES, Truth
from seizu_core.analysis.paths.escalation_techniques import techniques
from seizu_core.analysis.paths.ways import Way

_RUNS_AS = "ASSUMES|STS_ASSUMEROLE_ALLOW|HAS_EXECUTION_ROLE"
_MOST_KEYS = 2
_NEVER = (None, "", "None")


class Workloads(Struct):
    """Things that AWS names are keyed by ARN, and others by their `id`."""

    roles: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Code on each workload gets the credentials of these roles."""
    ways: defaultdict[str, list[Way]] = field(default_factory=lambda: defaultdict(list))
    """These are the ways out of SSO and Kubernetes identities."""
    entities: dict[str, AwsEntity] = {}
    namespaces: dict[str, str] = {}
    """Each service account is in this namespace."""
    pods_behind: list[tuple[str, str]] = []
    """Each pair is a load balancer's `id`, and a pod that it sends traffic to."""
    facts: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The graph shows each fact, such as `mfa`, of these things."""
    synced: set[str] = set()
    """The graph holds more than IAM and S3 of these accounts."""
    owners: dict[str, set[str]] = {}
    """These accounts have a node with each label that a technique names."""

    def identities(self, targets: Mapping[str, Truth]) -> Iterator[tuple[str, Truth]]:
        """Yield the targets, with each workload replaced by its roles."""
        for arn, truth in targets.items():
            if arn not in self.facts["no_metadata"]:
                yield from ((role, truth) for role in self.roles.get(arn, (arn,)))


async def load_workloads(reader: BulkReader, estate: Estate) -> Workloads:
    loader = _Loader(reader, estate)
    await loader.read_roles()
    await loader.read_facts()
    await loader.read_sso()
    await loader.read_kubernetes()
    return loader.found


class _Loader:
    def __init__(self, reader: BulkReader, estate: Estate) -> None:
        self._reader = reader
        self._estate = estate
        self._arns = {each.id: each.arn for each in estate.resources.values()}
        self.found = Workloads()

    async def read_roles(self) -> None:
        links = self._reader.links
        pairs = []
        for kind in ("instance", "function", "stack", "notebook"):
            pairs += await links(RESOURCE_LABELS[kind], _RUNS_AS, "AWSRole")
        in_profile = await links("AWSInstanceProfile", "ASSOCIATED_WITH", "AWSRole")
        self._record("instance_profile", (role for _, role in in_profile))
        profiles = await links("AWSEC2Instance", "INSTANCE_PROFILE", "AWSInstanceProfile")
        pairs += joined(profiles, in_profile)
        # A task's code gets the task role. Only the agent gets the execution role.
        pairs += joined(
            await links("AWSECSTask", "HAS_TASK_DEFINITION", "AWSECSTaskDefinition"),
            await links("AWSECSTaskDefinition", "HAS_TASK_ROLE", "AWSRole"),
        )
        for workload, role in sorted(set(pairs)):
            if workload in self._arns and role in self._arns:
                self.found.roles[self._arns[workload]].append(self._arns[role])
        kinds = ("instance", "function", "task")
        self.found.synced = {each.account for kind in kinds for each in self._estate.of_kind(kind)}
        for label in ("AWSVpc", "AWSEC2SecurityGroup"):
            self.found.synced |= await self._owners(label)
        for label in {technique.label for technique in techniques()} - {""}:
            self.found.owners[label] = await self._owners(label)

    async def read_facts(self) -> None:
        nodes, links = self._reader.nodes, self._reader.links
        instances = await nodes("AWSEC2Instance", "state", "metadatahttpendpoint")
        self._record("stopped", (n["id"] for n in instances if n["state"] not in (None, "running")))
        self._record("terminated", (n["id"] for n in instances if n["state"] == "terminated"))
        closed = (n["id"] for n in instances if n["metadatahttpendpoint"] == "disabled")
        self._record("no_metadata", closed)
        managed = await nodes("AWSSSMInstanceInformation", "instance_id")
        self._record("ssm_agent", (node["instance_id"] or node["id"] for node in managed))
        tasks = await nodes("AWSECSTask", "enable_execute_command")
        self._record("exec", (n["id"] for n in tasks if flag(n["enable_execute_command"])))
        users = await nodes("AWSUser", "passwordlastused")
        self._record("password", (n["id"] for n in users if n["passwordlastused"] not in _NEVER))
        devices = await links("AWSUser", "MFA_DEVICE", "AWSMfaDevice")
        self._record("mfa", (user for user, _ in devices))
        keys = set(await links("AWSUser", "AWS_ACCESS_KEY", "AWSAccountAccessKey"))
        keys |= {(u, key) for key, u in await links("AWSAccountAccessKey", "OWNED_BY", "AWSUser")}
        counts = Counter(user for user, _ in keys)
        self._record("two_keys", (user for user, count in counts.items() if count >= _MOST_KEYS))

    async def read_sso(self) -> None:
        links = self._reader.links
        await self._name("AWSSSOUser", "sso_user", "user_name")
        await self._name("AWSSSOGroup", "sso_group", "display_name")
        members = await links("AWSSSOUser", "MEMBER_OF|MEMBER_OF_SSO_GROUP", "AWSSSOGroup")
        self._add("sso", "is a member of {target}", members)
        assigned, by_set = [], []
        provisioned = await links("AWSPermissionSet", "ASSIGNED_TO_ROLE", "AWSRole")
        for label in ("AWSSSOUser", "AWSSSOGroup"):
            assigned += [(who, role) for role, who in await links("AWSRole", "ALLOWED_BY", label)]
            sets = await links(label, "HAS_PERMISSION_SET|HAS_ROLE", "AWSPermissionSet")
            by_set += joined(sets, provisioned)
        self._add("sso", "signs in to {target} through IAM Identity Center", assigned)
        if not assigned:  # A permission set has a role in each account, and only some are theirs.
            doubt = "the graph does not record in which accounts a permission set is assigned"
            self._add("sso", "has the permission set of {target}", by_set, UNKNOWN, doubt)
        by_okta = await links("OktaGroup", "ALLOWED_BY", "AWSRole")
        by_okta += [(who, role) for role, who in await links("AWSRole", "ALLOWED_BY", "OktaGroup")]
        if by_okta:
            await self._name("OktaUser", "sso_user", "email")
            await self._name("OktaGroup", "sso_group", "name")
            members = await links("OktaUser", "MEMBER_OF|MEMBER_OF_OKTA_GROUP", "OktaGroup")
            self._add("sso", "is a member of {target}", members)
            self._add("sso", "signs in to {target} through Okta", by_okta)

    async def read_kubernetes(self) -> None:
        links = self._reader.links
        account = "KubernetesServiceAccount"
        await self._name("KubernetesPod", "pod", "name")
        for node in await self._reader.nodes(account, "name", "namespace"):
            id = str(node["id"])
            self.found.entities[id] = AwsEntity(
                id=id, name=str(node["name"]), kind="service_account"
            )
            self.found.namespaces[id] = str(node["namespace"] or "")
        uses = await links("KubernetesPod", "USES_SERVICE_ACCOUNT|RUNS_AS", account)
        self._add("kubernetes", "runs as the service account {target}", uses)
        for id, role in await links(account, "ASSUMES_ROLE", "AWSRole"):
            self.found.roles[str(id)].append(self._arns[role])
        targets = await links("KubernetesService", "TARGETS", "KubernetesPod")
        through_ingress = joined(
            await links("KubernetesIngress", "TARGETS", "KubernetesService"), targets
        )
        for label in ("AWSLoadBalancerV2", "AWSLoadBalancer"):
            self.found.pods_behind += await links(label, "EXPOSE", "KubernetesPod")
            for front, pods in (("Service", targets), ("Ingress", through_ingress)):
                used = await links(f"Kubernetes{front}", "USES_LOAD_BALANCER", label)
                self.found.pods_behind += joined([(end, start) for start, end in used], pods)

    async def _owners(self, label: str) -> set[str]:
        return set(await self._reader.targets("AWSAccount", "RESOURCE", label))

    async def _name(self, label: str, kind: str, key: str) -> None:
        for node in await self._reader.nodes(label, key):
            id = str(node["id"])
            self.found.entities[id] = AwsEntity(id=id, name=str(node[key] or id), kind=kind)

    def _record(self, fact: str, ids: Iterable[str]) -> None:
        self.found.facts[fact].update(self._arns[id] for id in ids if id in self._arns)

    def _add(
        self,
        kind: StepKind,
        how: str,
        pairs: Iterable[tuple[str, str]],
        truth: Truth = YES,
        doubt: str = "",
    ) -> None:
        for start, ends in grouped(pairs).items():
            targets = {self._arns.get(end, str(end)): truth for end in ends}
            self.found.ways[str(start)].append(Way(kind, how, targets, doubt=doubt))
