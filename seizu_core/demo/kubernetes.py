"""Add an EKS cluster and its workloads."""

from collections.abc import Sequence

from msgspec import Struct

from seizu_core.demo import labels
from seizu_core.demo.account import DemoAccount
from seizu_core.demo.builder import DOMAIN, digest
from seizu_core.demo.ec2 import DemoLoadBalancer
from seizu_core.demo.iam import DemoPrincipal
from seizu_core.demo.vulnerabilities import Image
from seizu_core.types.graph_records import Property

_ROLE_VERBS = {"cluster-admin": ["*"], "view": ["get", "list", "watch"]}


class PodSpec(Struct, frozen=True):
    """This says how a workload's pods run, and what they may do."""

    replicas: int = 1
    finished: bool = False
    role: DemoPrincipal | None = None
    cluster_role: str | None = None
    uid: int | None = 1000
    capabilities: Sequence[str] = ()
    host_pid: bool = False
    host_network: bool = False
    host_paths: Sequence[str] = ()


class Cluster:
    def __init__(self, account: DemoAccount, name: str, *, public_endpoint: bool = False) -> None:
        self._graph = account.graph
        self._name = name
        self._namespaces: dict[str, str] = {}
        arn = account.arn("eks", f"cluster/{name}")
        eks = account.add_regional(
            labels.EKS_CLUSTER,
            arn,
            arn=arn,
            name=name,
            version="1.31",
            status="ACTIVE",
            endpoint=f"https://{name}.eks.{DOMAIN}",
            endpoint_public_access=public_endpoint,
            exposed_internet=public_endpoint or None,
            audit_logging=True,
        )
        self._key = self._graph.node(
            labels.CLUSTER, digest(arn, 32), name=name, external_id=arn, version="v1.31.4"
        )
        self._graph.link(eks, "MAPS_TO", self._key)

    def service_account(self, namespace: str, name: str, role: DemoPrincipal | None = None) -> str:
        key = self._add(
            labels.SERVICE_ACCOUNT,
            f"{self._name}/{namespace}/{name}",
            namespace,
            name=name,
            aws_role_arn=role.arn if role else None,
        )
        if role:
            self._graph.link(key, "ASSUMES_ROLE", role.key)
        return key

    def bind(self, role_name: str, service_account: str) -> None:
        role = self._graph.resource(
            self._key,
            labels.CLUSTER_ROLE,
            f"{self._name}/{role_name}",
            name=role_name,
            api_groups=["*"],
            resources=["*"],
            verbs=[*_ROLE_VERBS[role_name]],
        )
        name = f"{service_account.rpartition('/')[2]}-{role_name}"
        binding = self._graph.resource(
            self._key,
            labels.CLUSTER_ROLE_BINDING,
            f"{self._name}/{name}",
            name=name,
            role_name=role_name,
            role_kind="ClusterRole",
        )
        self._graph.link(binding, "ROLE_REF", role)
        self._graph.link(binding, "SUBJECT", service_account)

    def workload(
        self,
        namespace: str,
        name: str,
        image: Image,
        spec: PodSpec,
        behind: DemoLoadBalancer | None = None,
    ) -> None:
        """Add a service account, a service, and pods of one container each."""
        graph = self._graph
        account = self.service_account(namespace, name, spec.role)
        if spec.cluster_role:
            self.bind(spec.cluster_role, account)
        common: dict[str, Property] = {"cluster_name": self._name}
        if behind and behind.public:
            common |= {"exposed_internet": True, "exposed_internet_type": ["lb"]}
        service = self._add(
            labels.SERVICE,
            digest(f"{self._name}/{namespace}/{name}", 32),
            namespace,
            name=name,
            type="LoadBalancer" if behind else "ClusterIP",
            **common,
        )
        if behind:
            graph.link(service, "USES_LOAD_BALANCER", behind.key)
        for replica in range(spec.replicas):
            id = digest(f"{self._name}/{namespace}/{name}-{replica}", 32)
            pod = self._add(
                labels.POD,
                id,
                namespace,
                name=f"{name}-{replica}",
                status_phase="Succeeded" if spec.finished else "Running",
                service_account_name=name,
                host_pid=spec.host_pid or None,
                host_network=spec.host_network or None,
                host_path_volume_paths=[*spec.host_paths],
                **common,
            )
            container = self._add(
                labels.CONTAINER,
                f"{id}-{name}",
                namespace,
                name=name,
                image=image.uri,
                status_image_sha=image.digest,
                status_state="terminated" if spec.finished else "running",
                run_as_user=spec.uid,
                run_as_non_root=bool(spec.uid) or None,
                allow_privilege_escalation=bool(spec.capabilities),
                added_capabilities=[*spec.capabilities],
                **common,
            )
            graph.link(service, "TARGETS", pod)
            graph.link(pod, "USES_SERVICE_ACCOUNT", account)
            graph.link(pod, "RUNS_AS", account)
            graph.link(pod, "CONTAINS", container)
            graph.link(container, "WORKLOAD_PARENT", pod)
            graph.link(container, "HAS_IMAGE", image.key)
            if behind and behind.public:
                graph.link(behind.key, "EXPOSE", pod)
                graph.link(behind.key, "EXPOSE", container)

    def _add(self, kind: labels.Labels, id: str, namespace: str, /, **properties: Property) -> str:
        if namespace not in self._namespaces:
            self._namespaces[namespace] = self._graph.resource(
                self._key,
                labels.NAMESPACE,
                digest(f"{self._name}/{namespace}", 32),
                name=namespace,
                cluster_name=self._name,
                status_phase="Active",
            )
        key = self._graph.resource(self._key, kind, id, namespace=namespace, **properties)
        self._graph.link(self._namespaces[namespace], "CONTAINS", key)
        return key
