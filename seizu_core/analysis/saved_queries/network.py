"""These analyses say what the internet reaches."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from seizu_core.analysis.answers import Certainty
from seizu_core.analysis.network.openings import Opening
from seizu_core.analysis.network.ranges import ALL_PORTS
from seizu_core.analysis.network.results import Asset, Exposure, Kind, traffic
from seizu_core.analysis.saved_queries.exposure import VAGUE_RULE, Reach, reasons, surest
from seizu_core.analysis.saved_queries.findings import Findings
from seizu_core.analysis.saved_queries.query_run import QueryRun
from seizu_core.types.results import QueryResult

_INSTANCE, _DATABASE = "AWSEC2Instance", "AWSRDSInstance"
_PUBLIC_IPS = """
MATCH (i:AWSEC2Instance) WHERE i.publicipaddress IS NOT NULL RETURN i.id, i.publicipaddress
"""


async def exposed_instances(run: QueryRun) -> QueryResult:
    reach = await Reach.read(run)
    found = Findings.of("exposed_instances", "instance", [_INSTANCE])
    addresses = await _public_ips(run)
    for instance in _examined(found, reach, run, "instance"):
        if ways := surest(reach.ways_to(instance)):
            ports = sorted({traffic(way.protocol, way.ports) for way in ways})
            cells = [*_instance_cells(instance, ways, addresses, run), reach.routes(ways), ports]
            found.add(instance.id, cells, certainty=ways[0].certainty, why=reasons(ways))
    return found.result()


async def open_instances(run: QueryRun) -> QueryResult:
    reach = await Reach.read(run)
    found = Findings.of("open_instances", "instance", [_INSTANCE])
    addresses, port = await _public_ips(run), run.values["port"]
    for instance in _examined(found, reach, run, "instance"):
        ways = surest(
            way
            for way in reach.ways_to(instance)
            if _opens(way, port, run.values.get("protocol")) and reach.passes(way, port)
        )
        if ways:
            groups = sorted({way.group_name or way.group for way in ways} - {""})
            cells = [*_instance_cells(instance, ways, addresses, run), groups or None]
            found.add(instance.id, cells, certainty=ways[0].certainty, why=reasons(ways))
    return found.result()


async def open_security_groups(run: QueryRun) -> QueryResult:
    reach = await Reach.read(run)
    network, port, account = reach.network, run.values.get("port"), run.account_id
    coverage = network.rule_coverage(port, account=account)
    found = Findings.of("open_security_groups", coverage.noun, coverage.labels)
    found.examined, found.gaps = coverage.examined, [*coverage.gaps, *reach.gaps]
    found.remedies.append(coverage.remedy)
    by_group = defaultdict(list)
    for rule in network.open_rules(account=account):
        if run.is_asked_about(rule.group.account) and (port is None or _opens(rule, port, None)):
            doubted = replace(rule, certainty="unknown", notes=(VAGUE_RULE,))
            by_group[rule.group].append(doubted if rule.rule.id in reach.vague_rules else rule)
    for group, every_rule in by_group.items():
        rules = [rule for rule in every_rule if rule.certainty != "unknown"] or every_rule
        ports = sorted({text for rule in rules for text in _port_texts(rule)})
        why = [f"open to {' + '.join(rule.sources)}" for rule in rules if rule.sources]
        found.add(
            group.id,
            [group.name, group.id, run.account_name(group.account), ports],
            certainty=rules[0].certainty,
            why=[*why, *(note for rule in rules for note in rule.notes)],
        )
    return found.result()


async def public_load_balancers(run: QueryRun) -> QueryResult:
    reach = await Reach.read(run)
    found = Findings.of("public_load_balancers", "load balancer", ["AWSLoadBalancerV2"])
    listeners = await _listeners(run)
    for balancer in _examined(found, reach, run, "load_balancer"):
        node = reach.balancers.get(balancer.id, {})
        if node.get("scheme") == "internal" or node.get("type") == "gateway":
            continue
        ways = surest(reach.ways_to(balancer))
        cells = [
            balancer.name,
            run.account_name(balancer.account),
            node.get("dnsname"),
            listeners.get(balancer.id),
            reach.is_exposed(balancer),
        ]
        is_recorded = node.get("scheme") is not None
        found.add(
            balancer.id,
            cells,
            certainty="certain" if is_recorded else "unknown",
            why=reasons(ways) or reach.why_not(balancer),
        )
    return found.result()


async def public_databases(run: QueryRun) -> QueryResult:
    reach = await Reach.read(run)
    found = Findings.of("public_databases", "database", [_DATABASE])
    properties = "db_instance_identifier engine endpoint_port publicly_accessible"
    nodes = await run.bulk.by_id(_DATABASE, properties)
    databases = [
        each
        for each in reach.network.resources("database")
        if each.id in nodes and run.is_asked_about(each.account)
    ]
    found.examined = len(databases)
    found.gaps += await run.syncs.gaps(["rds"], run.account)
    for database in databases:
        node = nodes[database.id]
        if node["publicly_accessible"] is False:
            continue
        certainty: Certainty = "unknown" if node["publicly_accessible"] is None else "certain"
        cells = [
            node["db_instance_identifier"] or database.name,
            run.account_name(database.account),
            node["engine"],
            node["endpoint_port"],
            reach.is_exposed(database) if certainty == "certain" else None,
        ]
        why = reasons(surest(reach.ways_to(database))) or reach.why_not(database)
        found.add(database.id, cells, certainty=certainty, why=why)
    return found.result()


def _examined(found: Findings, reach: Reach, run: QueryRun, kind: Kind) -> list[Asset]:
    """Return the resources that are asked about, and note what could hide one of them."""
    network, account, region = reach.network, run.account_id, run.values.get("region")
    resources = [
        each
        for each in network.resources(kind)
        if run.is_asked_about(each.account) and region in (None, each.region)
    ]
    found.examined = len(resources)
    found.gaps += [*network.gaps(kind, account=account), *reach.gaps]
    found.gaps += reach.instance_gaps if kind == "instance" else []
    found.notes += network.notes(kind, account=account)
    found.remedies.append(network.remedy(kind, account=account))
    for name, is_given in (("account", run.account), ("region", region)):
        if is_given and not all(getattr(each, name) for each in network.resources(kind)):
            found.gaps.append(f"not every {found.noun} has a recorded {name}")
    return resources


async def _public_ips(run: QueryRun) -> dict[str, str]:
    rows = await run.rows(_PUBLIC_IPS) if run.bulk.has(_INSTANCE) else []
    return {str(id_): address for id_, address in rows}


def _instance_cells(
    instance: Asset, ways: Iterable[Exposure], addresses: dict[str, str], run: QueryRun
) -> list[str | None]:
    direct = (way.address for way in ways if way.through is None)
    return [
        None if instance.name == instance.id else instance.name,
        instance.id,
        run.account_name(instance.account),
        next(direct, addresses.get(instance.id)),
    ]


def _opens(way: Exposure | Opening, port: int, protocol: str | None) -> bool:
    protocols = (protocol,) if protocol else ("tcp", "udp")
    return way.protocol in ("all", *protocols) and port in way.ports


def _port_texts(rule: Opening) -> list[str]:
    if rule.protocol not in ("tcp", "udp") and (rule.protocol != "all" or rule.ports == ALL_PORTS):
        return [rule.protocol]
    return [
        f"{rule.protocol}/{first}" + (f"-{last}" if last > first else "")
        for first, last in rule.ports.spans
    ]


async def _listeners(run: QueryRun) -> dict[str, list[str]]:
    """Return the listeners of each load balancer that has any recorded, by port."""
    found = defaultdict(list)
    for balancer, link, listener in (
        ("AWSLoadBalancerV2", "ELBV2_LISTENER", "AWSELBV2Listener"),
        ("AWSLoadBalancer", "ELB_LISTENER", "AWSELBListener"),
        ("LoadBalancer", "ELB_LISTENER", "AWSELBListener"),
    ):
        nodes = {n["id"]: n for n in await run.bulk.nodes(listener, "protocol", "port")}
        for id_, listener_id in await run.bulk.links(balancer, link, listener):
            node = nodes[listener_id]
            found[str(id_)].append((node["port"] or 0, node["protocol"] or "unknown"))
    return {
        id_: [f"{protocol}/{port or 'unknown'}" for port, protocol in sorted(set(pairs))]
        for id_, pairs in found.items()
    }
