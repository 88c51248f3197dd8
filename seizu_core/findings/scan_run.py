"""One run of a scan holds what its rules share, so that each analysis is made once."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct

from seizu_core.analysis.access import Access
from seizu_core.analysis.answers import AwsEntity, ResourcesAnswer, TrustAnswer, WhoCanAnswer
from seizu_core.analysis.network.results import PROTOCOLS_WITH_PORTS
from seizu_core.analysis.paths.data import READS, sensitive_resources
from seizu_core.analysis.paths.finder import PathFinder
from seizu_core.analysis.paths.survey import Survey
from seizu_core.analysis.paths.vulnerabilities import KNOWN_EXPLOITED
from seizu_core.analysis.saved_queries.exposure import Reach
from seizu_core.analysis.saved_queries.query_run import QueryRun
from seizu_core.findings.inventory import Inventory
from seizu_core.findings.owners import Owner, read_owners
from seizu_core.queries.rule_fields import CONTEXTS, Context
from seizu_core.tools.context import ToolContext
from seizu_core.util.heavy_work import in_thread, off_loop

_AWS_LABELS = ("AWSAccount", "AWSPrincipal", "AWSS3Bucket", "AWSEC2Instance")
# Cartography records these syncs, so there it can be told that nothing of the kind is left.
_RECORDED_KINDS = {"S3Bucket": ("bucket",), "RDSCluster": ("database",), "Principal": ("user",)}


def census_kind(arn: str, kind: str) -> str:
    """Tell the snapshots of volumes from those of databases, since each has a sync of its own."""
    if kind == "snapshot":
        return "RDS_snapshot" if ":rds:" in arn else "EBS_snapshot"
    return kind


class AwsAnalysis:
    """Making this is most of a scan's work."""

    def __init__(self, access: Access, reach: Reach, finder: PathFinder, tags: list[str]) -> None:
        self.access = access
        self.reach = reach
        self.finder = finder
        sensitive = sensitive_resources(access.estate, tags)
        self.tagged_sensitive = {each.arn for each in sensitive}
        data = [each for each in sensitive if each.kind in READS]
        self.to_admin = finder.survey(None)
        self.to_data: Survey | None = finder.survey(data) if data else None
        self.public_buckets: ResourcesAnswer = access.public_buckets()
        self.administrators: WhoCanAnswer = access.administrators()
        self.trusts: TrustAnswer = access.trusts()

    def contexts(self) -> dict[Context, set[str]]:
        """Return the ids of the resources that are in each context."""
        reached = {
            way.resource.arn
            for way in self.reach.network.exposures()
            if way.certainty != "unknown" and way.protocol in ("", *PROTOCOLS_WITH_PORTS)
        }
        public = {each.id for each in self.public_buckets.resources if each.certainty != "unknown"}
        return {
            "internet": reached | public,
            "admin": self.to_admin.leading,
            "sensitive": self.tagged_sensitive | (self.to_data.leading if self.to_data else set()),
            "exploited": {
                workload
                for workload, cves in self.finder.cves.items()
                if max(cves).weight == KNOWN_EXPLOITED
            },
        }

    def guarded(self) -> list[str]:
        estate = self.access.estate
        return [
            each.arn
            for each in estate.actors()
            if each.boundary or any(s.conditions for s in estate.resources[each.arn].statements)
        ]

    def undetailed(self, ids: Iterable[str]) -> list[str]:
        principals = self.access.estate.principals
        return sorted({i for i in ids if i in principals and not principals[i].is_complete})

    def census(self) -> set[str]:
        """Return each kind of resource that each account has, or is known to have none of."""
        estate = self.access.estate
        found = {(each.account, each.kind) for each in estate.resources.values()}
        found.update(
            (each.account, census_kind(each.arn, each.kind))
            for each in self.reach.network.resources()
        )
        for account, synced in estate.synced:
            kinds = _RECORDED_KINDS.get(synced.removeprefix("AWS"), ())
            found.update((account, kind) for kind in kinds)
        return {f"{account} {kind}" for account, kind in found}


async def _with_unseen_role(queries: QueryRun, analysis: AwsAnalysis) -> set[str]:
    """Every function has a role, and so has nearly every instance that names a profile."""
    bulk, estate = queries.bulk, analysis.access.estate
    instances = await bulk.nodes("AWSEC2Instance", "iaminstanceprofile")
    linked = await bulk.targets("AWSEC2Instance", "INSTANCE_PROFILE", "AWSInstanceProfile")
    unlinked = {str(each["id"]) for each in instances if each["iaminstanceprofile"]} - linked.keys()
    workloads = [each for each in estate.of_kind("instance") if each.id in unlinked]
    workloads += estate.of_kind("function")
    return {each.arn for each in workloads if not analysis.finder.roles_of(each.arn)}


class ScanRun(Struct):
    context: ToolContext
    queries: QueryRun
    analysis: AwsAnalysis | None
    inventory: Inventory
    owners: dict[str, Owner]
    with_unseen_role: set[str]
    """These workloads run as some role, but the graph does not say which."""
    contexts: dict[Context, set[str]] = {}

    @classmethod
    async def open(cls, context: ToolContext) -> Self:
        queries = await QueryRun.open(context.reader.graph, context.settings, {}, [])
        analysis = None
        if any(map(queries.bulk.has, _AWS_LABELS)):
            access = await queries.access()
            queries = queries.sharing(access)
            tags = context.settings.seizu_sensitive_tags.split(",")
            analysis = await in_thread(
                AwsAnalysis,
                access,
                await off_loop(Reach.read, queries),
                await access.path_finder(),
                [tag.strip() for tag in tags if tag.strip()],
            )
        estate = analysis.access.estate if analysis else None
        return cls(
            context=context,
            queries=queries,
            analysis=analysis,
            inventory=Inventory(queries.bulk, estate, queries.syncs.names),
            owners=await off_loop(read_owners, queries, estate),
            with_unseen_role=await _with_unseen_role(queries, analysis) if analysis else set(),
            contexts=await in_thread(analysis.contexts) if analysis else {},
        )

    @property
    def aws(self) -> AwsAnalysis:
        assert self.analysis, "only a rule that applies is run"
        return self.analysis

    def contexts_of(self, resource: AwsEntity) -> set[Context]:
        return {code for code in CONTEXTS if resource.id in self.contexts.get(code, ())}
