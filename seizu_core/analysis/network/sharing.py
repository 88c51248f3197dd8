"""This module finds what is public by its own policy or setting, with no security group."""

from msgspec import Struct

from seizu_core.analysis.bulk import BulkReader, Node, flag, text
from seizu_core.analysis.network.loading.nodes import owned, resource
from seizu_core.analysis.network.ranges import Ranges
from seizu_core.analysis.network.results import Asset, Exposure, NetworkGap

_HTTPS = Ranges.only(443)
_CONDITIONS = "its policy's conditions are not recorded, and could limit that"


class SharedAssets(Struct):
    resources: list[Asset] = []
    exposures: list[Exposure] = []
    gaps: list[NetworkGap] = []

    def judge(self, found: Exposure, is_public: bool | None, missing: str, sync: str) -> None:
        """Record a resource, and `found` if it is public."""
        self.resources.append(found.resource)
        if is_public:
            self.exposures.append(found)
        elif is_public is None:
            self.gaps.append(NetworkGap.about(found.resource, f"no recorded {missing}", sync))


async def load_shared(reader: BulkReader) -> SharedAssets:
    shared = SharedAssets()
    policy = "anonymous_access anonymous_actions"
    for node in (await owned(reader, "AWSLambda", f"name {policy}")).values():
        found = _by_policy(resource("function", node, node["name"]), node)
        # A function with no policy has no flag.
        shared.judge(found, bool(flag(node["anonymous_access"])), "policy", "lambda_function")
    aliases = await reader.sources("AWSKMSAlias", "KNOWN_AS", "AWSKMSKey")
    for id_, node in (await owned(reader, "AWSKMSKey", f"key_manager {policy}")).items():
        alias = next((arn.rpartition(":")[2] for arn in aliases[id_]), "")
        found = _by_policy(resource("key", node, alias, f"kms:key/{id_}"), node)
        is_public = flag(node["anonymous_access"])
        is_managed = node["key_manager"] == "AWS"
        shared.judge(found, bool(is_public) if is_managed else is_public, "policy", "kms")
    await _add_snapshots(shared, reader)
    await _add_endpoints(shared, reader)
    return shared


def _by_policy(described: Asset, node: Node) -> Exposure:
    given = node["anonymous_actions"]
    actions = tuple(sorted(map(text, given if isinstance(given, list) else [given or "*"])))
    how = f"its policy allows {', '.join(actions or '*')} to anyone"
    return Exposure(
        described, "certain", how, actions=actions or ("*",), proof=(how,), notes=(_CONDITIONS,)
    )


async def _add_snapshots(shared: SharedAssets, reader: BulkReader) -> None:
    how = "any AWS account can restore it"
    databases = await owned(reader, "AWSRDSSnapshot", "db_snapshot_identifier ispublic encrypted")
    volumes = await owned(reader, "AWSEBSSnapshot", "ownerid ispublic encrypted")
    for sync, nodes in (("rds", databases), ("ec2:snapshots", volumes)):
        for id_, node in nodes.items():
            if node.get("ownerid") not in (None, node["account"]):
                continue
            name = node.get("db_snapshot_identifier")
            described = resource("snapshot", node, name, f"ec2:snapshot/{id_}")
            is_public = flag(node["ispublic"])
            if is_public is None and flag(node["encrypted"]):  # AWS refuses to make it public.
                is_public = False
            found = Exposure(described, "certain", how, proof=(how,))
            shared.judge(found, is_public, "sharing", sync)


async def _add_endpoints(shared: SharedAssets, reader: BulkReader) -> None:
    clusters = await owned(reader, "AWSEKSCluster", "name endpoint endpoint_public_access")
    for node in clusters.values():
        note = "the ranges that its endpoint allows are not recorded, and could limit that"
        found = _endpoint(resource("cluster", node, node["name"]), node, "its API is public", note)
        shared.judge(found, flag(node["endpoint_public_access"]), "endpoint access", "eks")
    in_vpc = await reader.targets("AWSESDomain", "PART_OF_SUBNET", "AWSEC2Subnet")
    for id_, node in (await owned(reader, "AWSESDomain", "name endpoint exposed_internet")).items():
        how = "its endpoint is public, and its policy allows anyone"
        found = _endpoint(resource("database", node, node["name"]), node, how, _CONDITIONS)
        # A domain in a VPC has no public endpoint, whatever its policy says.
        has_endpoint = bool(node["endpoint"]) and not in_vpc[id_]
        is_public = has_endpoint and flag(node["exposed_internet"])
        shared.judge(found, is_public, "policy", "elasticsearch")


def _endpoint(described: Asset, node: Node, how: str, note: str) -> Exposure:
    return Exposure(
        resource=described,
        certainty="certain",
        how=how,
        address=text(node["endpoint"]),
        protocol="tcp",
        ports=_HTTPS,
        proof=(how,),
        notes=(note,),
    )
