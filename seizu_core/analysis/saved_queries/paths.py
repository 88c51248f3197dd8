"""These analyses say where an attacker gets from the internet, or from one workload."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.access import Access
from seizu_core.analysis.answers import (
    ADMIN,
    CERTAINTIES,
    INTERNET,
    AttackPath,
    Certainty,
    Grant,
    by_certainty,
    weakest,
)
from seizu_core.analysis.network.results import Kind
from seizu_core.analysis.saved_queries import schema_gaps
from seizu_core.analysis.saved_queries.exposure import Reach, pod_verdicts, reasons, surest
from seizu_core.analysis.saved_queries.findings import Findings
from seizu_core.analysis.saved_queries.path_cells import (
    Stop,
    named,
    path_cell,
    roles_of,
    stops_of,
    why_of,
)
from seizu_core.analysis.saved_queries.query_run import QueryRun
from seizu_core.types.results import QueryResult
from seizu_core.util.heavy_work import in_thread
from seizu_core.util.text import first_few

_INSTANCE, _BUCKET, _ROLE, _POD = "AWSEC2Instance", "AWSS3Bucket", "AWSRole", "KubernetesPod"
_WORKLOADS: tuple[Kind, ...] = ("instance", "task", "function")
_INTERNET = Stop(INTERNET, INTERNET, INTERNET)
_SCANNED = """
MATCH (a:AWSAccount)
WHERE EXISTS { MATCH (a)-[:RESOURCE]->(f:AWSInspectorFinding)-[:AFFECTS]->(:AWSEC2Instance)
               WHERE f.status IS NOT NULL AND f.severity IS NOT NULL
                 AND f.vulnerabilityid IS NOT NULL }
RETURN a.id
"""
_SERIOUS_CVES = """
MATCH (f:AWSInspectorFinding)-[:AFFECTS]->(i:AWSEC2Instance)
WHERE f.status = 'ACTIVE' AND f.severity IN ['CRITICAL', 'HIGH']
RETURN i.id, collect(DISTINCT f.vulnerabilityid)
"""


class _Identity(Struct, frozen=True):
    """An attacker can become this user or role."""

    arn: str
    chain: list[str]
    """These are the names of the users and roles on the way, this one last."""
    certainty: Certainty
    why: list[str]
    stops: list[Stop]
    """These stops come after the foothold."""


class _BucketFinder:
    """This follows a foothold to the buckets that it can read, and notes what was not seen."""

    def __init__(self, access: Access, found: Findings) -> None:
        self._access = access
        self._found = found
        self._buckets: dict[str, list[Grant]] = {}
        self._principals = {each.id: each for each in access.entities("user", "role")}
        self._admins = {
            each.id for each in access.administrators().principals if each.certainty == "certain"
        }

    @classmethod
    async def open(cls, run: QueryRun, found: Findings) -> Self:
        return await in_thread(cls, await run.access(), found)

    async def identities(self, source: str) -> list[_Identity]:
        """Return what `source` is or can become, the surest and nearest first."""
        finder = await self._access.path_finder()
        answer = await in_thread(finder.reachable, source)
        self._found.rests_on(answer)
        own = [self._principals[source].name] if source in self._principals else []
        found = [_Identity(source, own, "certain", [], [])] if own else []
        for path in answer.paths:
            if path.to in self._principals and not self._is_implied(path):
                names = [step.to_name for step in path.steps if step.to in self._principals]
                found.append(
                    _Identity(
                        path.to, own + names, path.certainty, why_of(path), stops_of(path)[1:]
                    )
                )
        return sorted(found, key=lambda h: (by_certainty(h), len(h.chain), h.chain))

    async def buckets(self, principal: str) -> list[Grant]:
        if principal not in self._buckets:
            answer = await in_thread(self._access.readable_buckets, principal)
            self._found.rests_on(answer)
            self._buckets[principal] = sorted(answer.resources, key=lambda bucket: bucket.name)
        return self._buckets[principal]

    async def routes(self, source: str, only: str | None) -> list[tuple[_Identity, list[str]]]:
        """Return each identity that reads a bucket which no better one does, with those buckets."""
        seen: set[str] = set()
        found = []
        for identity in await self.identities(source):
            wanted = [b for b in await self.buckets(identity.arn) if only in (None, b.id)]
            for certainty in CERTAINTIES:
                names = [b.name for b in wanted if b.certainty == certainty and b.name not in seen]
                if names:
                    weaker = weakest(identity.certainty, certainty)
                    found.append((replace(identity, certainty=weaker), names))
            seen.update(bucket.name for bucket in wanted if bucket.certainty == "certain")
        return found

    def _is_implied(self, path: AttackPath) -> bool:
        """Return True if it ends where an administrator on the way can go as a matter of course."""
        account = self._principals[path.to].account
        return any(
            step.source in self._admins and self._principals[step.source].account == account
            for step in path.steps
        )


async def internet_to_admin(run: QueryRun) -> QueryResult:
    access = await run.access()
    finder = await access.path_finder()
    answer = await in_thread(finder.paths, INTERNET, ADMIN)
    found = Findings.of("internet_to_admin", "entry point", [_INSTANCE, _ROLE, "AWSLambda"])
    found.rests_on(answer)
    found.examined = await _entry_points(access)
    reach = await Reach.read(run)
    found.gaps += [*reach.gaps, *reach.instance_gaps]
    for path in answer.paths:
        entry = next(step for step in path.steps if step.to_kind != "load_balancer")
        instance = entry.to.rpartition("/")[2] if entry.to_kind == "instance" else None
        cells = [entry.to_name, instance, roles_of(path), run.account_name(path.account)]
        found.add(
            entry.to,
            [*cells, path_cell(stops_of(path))],
            certainty=path.certainty,
            why=why_of(path),
            order=[str(cell) for cell in cells],
        )
    return found.result()


async def internet_to_buckets(run: QueryRun) -> QueryResult:
    access, reach = await run.access(), await Reach.read(run)
    wanted = run.values.get("bucket")
    bucket = None if wanted is None else named(access, "bucket", wanted)[0].id
    found = Findings.of("internet_to_buckets", "entry point", [_INSTANCE, _BUCKET, _ROLE])
    found.examined = await _entry_points(access)
    found.gaps += reach.network.gaps(*_WORKLOADS, "load_balancer")
    found.gaps += [*reach.gaps, *reach.instance_gaps]
    found.remedies.append(reach.network.remedy(*_WORKLOADS, "load_balancer"))
    reader, cves = await _BucketFinder.open(run, found), await _cves(run, reach)
    for stops, entry, how in await in_thread(list, _entries(access, reach, found)):
        arn, name = stops[-1].id, stops[-1].name
        for identity, buckets in await reader.routes(arn, bucket):
            end = Stop("", first_few(buckets, 1), "bucket", "access")
            path = path_cell([_INTERNET, *stops, *identity.stops, end])
            found.add(
                arn,
                [name, cves.get(arn), identity.chain, buckets, path],
                certainty=weakest(entry, identity.certainty),
                why=[*how, *identity.why],
                order=(name, arn, len(identity.chain), identity.chain, buckets),
            )
    return found.result()


async def _entry_points(access: Access) -> int:
    """Return how many workloads and roles there are, any of which could be a way in."""
    workloads = (await access.network()).resources(*_WORKLOADS)
    return len(workloads) + len(access.entities("role"))


def _entries(
    access: Access, reach: Reach, found: Findings
) -> Iterator[tuple[list[Stop], Certainty, list[str]]]:
    """Yield the way to each workload or role that an outsider can get into, and why it is open."""
    for workload in reach.network.resources(*_WORKLOADS):
        if ways := surest(way for way in reach.ways_to(workload) if way.gives_foothold):
            passed = [each for each in (ways[0].through, workload) if each]
            stops = [Stop(each.arn, each.name, each.kind, "exposure") for each in passed]
            yield stops, ways[0].certainty, reasons(ways[:1])
    found.gaps += access.administrators().gaps
    trusts = sorted(access.trusts().trusts, key=by_certainty)
    surest_of = {trust.role.id: trust for trust in reversed(trusts) if trust.is_open_to_anyone}
    for trust in surest_of.values():
        stop = Stop(trust.role.id, trust.role.name, "role", "assume_role")
        yield [stop], trust.certainty, [trust.why]


async def _cves(run: QueryRun, reach: Reach) -> dict[str, list[str]]:
    """Return the critical and high CVEs of each instance that is scanned, by its ARN."""
    if not run.bulk.has("AWSInspectorFinding"):
        return {}
    scanned = {str(account) for (account,) in await run.rows(_SCANNED)}
    cves = {str(id_): sorted(names) for id_, names in await run.rows(_SERIOUS_CVES) if names}
    return {
        each.arn: cves.get(each.id, [])
        for each in reach.network.resources("instance")
        if each.id in cves or each.account in scanned
    }


async def exposed_pods_to_buckets(run: QueryRun) -> QueryResult:
    bulk, found = run.bulk, Findings.of("exposed_pods_to_buckets", "pod", [_POD, _BUCKET])
    found.gaps += await run.syncs.gaps(["kubernetes"])
    pods = await bulk.nodes(_POD, "name", "namespace", "cluster_name", "status_phase")
    found.examined = len(pods)
    if not pods:
        return found.result()
    verdicts = await pod_verdicts(run, await Reach.read(run))
    reader, roles = await _BucketFinder.open(run, found), await _roles_of_pods(run)
    known = {role.id for role in (await run.access()).entities("role")}
    for pod in pods:
        id_ = str(pod["id"])
        verdict = verdicts[id_]
        if verdict is None or pod["status_phase"] not in ("Running", None):
            continue
        entry = verdict.certainty if pod["status_phase"] else "unknown"
        place = [pod["name"], pod["namespace"], pod["cluster_name"]]
        order = [str(cell) for cell in reversed(place)]
        if id_ not in roles or not known.issuperset(roles[id_]):
            why = ["the graph lacks its service account, or that account's role"]
            found.add(id_, [*place, None, None], certainty="unknown", why=why, order=(order, 0, []))
        for role in sorted(known.intersection(roles.get(id_, ()))):
            for identity, buckets in await reader.routes(role, None):
                found.add(
                    id_,
                    [*place, identity.chain, buckets],
                    certainty=weakest(entry, identity.certainty),
                    why=[*verdict.why, *identity.why],
                    order=(order, len(identity.chain), identity.chain),
                )
    return found.result()


async def _roles_of_pods(run: QueryRun) -> dict[str, set[str]]:
    """Return the roles of each pod whose service account is known."""
    bulk, account = run.bulk, "KubernetesServiceAccount"
    roles: defaultdict[str, set[str]] = defaultdict(set)
    for node in await bulk.nodes(account, "aws_role_arn"):
        roles[node["id"]].update(filter(None, [node["aws_role_arn"]]))
    for id_, role in await bulk.links(account, "ASSUMES_ROLE", _ROLE):
        roles[id_].add(role)
    links = await bulk.links(_POD, "RUNS_AS|USES_SERVICE_ACCOUNT", account)
    return {str(pod): roles[id_] for pod, id_ in links}


async def instance_blast_radius(run: QueryRun) -> QueryResult:
    access = await run.access()
    instances = named(access, "instance", run.values["instance"])
    found = Findings.of("instance_blast_radius", "IAM principal", [_ROLE, _INSTANCE, _BUCKET])
    found.examined = len(access.entities("user", "role"))
    reader, listed = await _BucketFinder.open(run, found), set()
    for identity in [each for one in instances for each in await reader.identities(one.id)]:
        if identity.arn in listed:
            continue
        listed.add(identity.arn)
        buckets = await reader.buckets(identity.arn)
        names = [bucket.name for bucket in buckets if bucket.certainty != "unknown"]
        account = identity.arn.split(":")[4]
        gaps = await run.syncs.gaps(["s3"], account) + schema_gaps.of_policies(run.bulk)
        is_known = names or not (buckets or gaps)
        hops = len(identity.chain) - 1
        found.add(
            identity.arn,
            [identity.arn, hops, names if is_known else None],
            certainty=identity.certainty,
            why=identity.why,
            order=(hops, identity.arn),
        )
    return found.result()
