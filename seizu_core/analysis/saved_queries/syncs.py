"""This module tells a sync that found nothing from one that never ran."""

from collections.abc import Iterable

from msgspec import Struct

from seizu_core.analysis.bulk import BulkReader, flag
from seizu_core.analysis.saved_queries.scope import Source
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.renames import in_graph_names
from seizu_core.util.text import counted

_ACCOUNTS_NAMED = 3
# Few syncs that name their modules ask for these, so most of them together mean a whole sync.
_RARE_RECORDS = (
    "ACMCertificate",
    "CloudFormationStack",
    "CloudFrontDistribution",
    "DynamoDBTable",
    "ElasticacheCluster",
    "SNSTopic",
)
_RARE_RECORDS_IN_A_WHOLE_SYNC = 4


class _Module(Struct, frozen=True):
    name: str
    labels: tuple[str, ...]
    """Any node with one of these shows that it ran."""
    record: str = ""
    """This is the `syncedtype` that it records, without the prefix `AWS`."""


_BY_ACCOUNT: dict[Source, _Module] = {
    "credentials": _Module("access keys", ("AWSAccountAccessKey",), "Principal"),
    "ec2": _Module("EC2", ("AWSEC2Instance", "AWSEC2SecurityGroup", "AWSEBSVolume")),
    "iam": _Module("IAM", ("AWSUser", "AWSRole"), "Principal"),
    "rds": _Module("RDS", ("AWSRDSInstance", "AWSRDSSnapshot"), "RDSCluster"),
    "s3": _Module("S3", ("AWSS3Bucket",), "S3Bucket"),
}
_IMAGE_SCANS = ("TrivyImageFinding",)
_BY_GRAPH: dict[Source, _Module] = {
    "asset_scans": _Module("finding of Inspector or Trivy", ("AWSInspectorFinding", *_IMAGE_SCANS)),
    "aws": _Module("AWS account", ("AWSAccount",)),
    "dependabot": _Module("Dependabot alert", ("GitHubDependabotAlert",)),
    "eks": _Module("EKS cluster", ("AWSEKSCluster",)),
    "github": _Module("GitHub organization", ("GitHubOrganization",)),
    "image_scans": _Module("Trivy finding", _IMAGE_SCANS),
    "kubernetes": _Module("Kubernetes pod", ("KubernetesPod",)),
    "kubernetes_accounts": _Module("service account", ("KubernetesServiceAccount",)),
    "kubernetes_rbac": _Module("cluster role binding", ("KubernetesClusterRoleBinding",)),
    "okta": _Module("Okta user", ("OktaUser",)),
    "okta_factors": _Module("Okta factor", ("OktaUserFactor",)),
    "okta_roles": _Module("Okta admin role", ("OktaUserRole", "OktaGroupRole")),
    "scans": _Module(
        "finding of Inspector, Trivy or Dependabot",
        ("AWSInspectorFinding", "GitHubDependabotAlert", *_IMAGE_SCANS),
    ),
    "tenants": _Module(
        "AWS account, Kubernetes cluster, or GitHub or Okta organization",
        ("AWSAccount", "KubernetesCluster", "GitHubOrganization", "OktaOrganization"),
    ),
}


class Syncs:
    """This knows the AWS accounts that are ours, and the modules that have run for each."""

    def __init__(
        self, reader: BulkReader, names: dict[str, str], records: set[tuple[str, str]]
    ) -> None:
        self._reader = reader
        self._records = records
        self.names = names
        """This has each account's name, or else its id, by its id."""

    @classmethod
    async def read(cls, reader: BulkReader) -> "Syncs":
        accounts = await reader.nodes("AWSAccount", "name", "inscope", "foreign")
        # Early releases of Cartography marked only the accounts that are not ours.
        ours = [each for each in accounts if flag(each["inscope"])]
        ours = ours or [each for each in accounts if not flag(each["foreign"])]
        records = await reader.nodes("ModuleSyncMetadata", "groupid", "syncedtype")
        return cls(
            reader,
            {str(each["id"]): str(each["name"] or each["id"]) for each in ours},
            {(str(r["groupid"]), str(r["syncedtype"]).removeprefix("AWS")) for r in records},
        )

    def accounts(self, wanted: str | None) -> list[str]:
        """Return the ids of the accounts with this name or id, or with None, of all."""
        return [id_ for id_, name in self.names.items() if wanted in (None, id_, name)]

    async def gaps(self, sources: Iterable[Source], account: str | None = None) -> list[str]:
        """Return a clause for each of these modules that has not run for what is asked about."""
        found, accounts = [], self.accounts(account)
        for source in sources:
            if source in _BY_ACCOUNT and self.names:
                if unsynced := await self._unsynced(_BY_ACCOUNT[source], accounts):
                    name = _BY_ACCOUNT[source].name
                    found.append(f"the graph has no sync of {name} for {self._listed(unsynced)}")
                continue
            module = _BY_GRAPH.get(source, _BY_GRAPH["aws"])
            has_run = source == "eks" and accounts and all(map(self._is_whole, accounts))
            if source in _BY_ACCOUNT or not (has_run or any(map(self._reader.has, module.labels))):
                found.append(f"the graph has no {module.name}")
        return list(dict.fromkeys(found))

    async def _unsynced(self, module: _Module, accounts: list[str]) -> list[str]:
        left = {
            id_
            for id_ in accounts
            if (id_, module.record) not in self._records and not self._is_whole(id_)
        }
        for label in module.labels:
            if left and self._reader.has(label):
                query = (
                    "MATCH (a:AWSAccount) "
                    f"WHERE EXISTS {{ (a)-[:RESOURCE]->(:{quote_name(label)}) }} RETURN a.id"
                )
                rows = await self._reader.rows(in_graph_names(query, self._reader.schema).text)
                left -= {str(id_) for (id_,) in rows}
        return sorted(self.names[id_] for id_ in left)

    def _is_whole(self, account: str) -> bool:
        recorded = sum((account, record) in self._records for record in _RARE_RECORDS)
        return recorded >= _RARE_RECORDS_IN_A_WHOLE_SYNC

    def _listed(self, names: list[str]) -> str:
        if len(names) > _ACCOUNTS_NAMED:
            return counted(len(names), "account")
        return f"the account{'s' if len(names) > 1 else ''} {', '.join(names)}"
