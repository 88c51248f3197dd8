"""This module reads the CVEs of workloads, which raise the rank of a path through them."""

from collections import defaultdict

from msgspec import Struct

from seizu_core.analysis.bulk import BulkReader, flag, joined
from seizu_core.analysis.iam.estate import Estate

WEIGHTS = {"LOW": 1, "MEDIUM": 2, "HIGH": 3, "CRITICAL": 4}
KNOWN_EXPLOITED = 5
_CONTAINERS = (
    ("KubernetesPod", "CONTAINS", "KubernetesContainer"),
    ("AWSECSTask", "HAS_CONTAINER", "AWSECSContainer"),
)


class Cve(Struct, frozen=True, order=True):
    weight: int
    name: str


async def load_cves(reader: BulkReader, estate: Estate) -> dict[str, set[Cve]]:
    """Return the open CVEs of each workload that has any."""
    if not (reader.has("AWSInspectorFinding") or reader.has("TrivyImageFinding")):
        return {}
    metadata = await reader.nodes("CVEMetadata", "is_kev")
    exploited = {str(node["id"]) for node in metadata if flag(node["is_kev"])}
    arns = {each.id: each.arn for each in estate.resources.values()}
    runners = await _runners_of_images(reader)
    found = defaultdict(set)
    for label in ("AWSInspectorFinding", "TrivyImageFinding"):
        cves = {}
        keys = ("vulnerabilityid", "cve_id", "name", "severity", "status")
        for node in await reader.nodes(label, *keys):
            name = str(node["vulnerabilityid"] or node["cve_id"] or node["name"])
            weight = WEIGHTS.get(str(node["severity"]).upper(), 1)
            if name.startswith("CVE-") and node["status"] not in ("CLOSED", "SUPPRESSED"):
                cves[node["id"]] = Cve(KNOWN_EXPLOITED if name in exploited else weight, name)
        affected = await reader.links(label, "AFFECTS", "AWSEC2Instance")
        affected += joined(await reader.links(label, "AFFECTS", "AWSECRImage"), runners)
        for finding, workload in affected:
            if finding in cves:
                found[arns.get(workload, str(workload))].add(cves[finding])
    return dict(found)


async def _runners_of_images(reader: BulkReader) -> list[tuple[str, str]]:
    pairs = []
    for workload, holds, container in _CONTAINERS:
        parents = await reader.links(container, "WORKLOAD_PARENT", workload)
        parents += [(end, start) for start, end in await reader.links(workload, holds, container)]
        images = await reader.links(container, "HAS_IMAGE", "AWSECRImage")
        pairs += joined([(image, runner) for runner, image in images], parents)
    return pairs
