"""This module finds the ways in to a resource's own public addresses."""

from collections.abc import Iterable, Iterator
from functools import cache

from msgspec.structs import replace

from seizu_core.analysis.answers import by_certainty, weakest
from seizu_core.analysis.network.addresses import Family
from seizu_core.analysis.network.model import Host, Interface
from seizu_core.analysis.network.openings import Opening, openings
from seizu_core.analysis.network.results import Asset, Exposure


class Openings:
    """This works out each set of groups in each subnet once, since fleets share both."""

    def __init__(self) -> None:
        self._in = cache(openings)

    def of(self, interface: Interface, family: Family) -> Iterator[Opening]:
        for subnet in interface.subnets:
            yield from self._in(interface.groups, family, subnet)
        for subnet in interface.standby_subnets:
            for opening in self._in(interface.groups, family, subnet):
                note = f"only if it moves to {subnet.id}, in another zone of its subnet group"
                certainty = weakest(opening.certainty, "conditional")
                yield replace(opening, certainty=certainty, notes=(note, *opening.notes))


def direct_exposures(host: Host, known: Openings) -> list[Exposure]:
    found = []
    for interface in host.interfaces:
        # IPv6 comes first, as the likelier source of a rule that has none recorded.
        for family, address in sorted(interface.public_addresses, key=lambda pair: -pair[0]):
            for whole in known.of(interface, family):
                opening = whole.cut_to("tcp", host.ports) if host.ports else whole
                if opening:
                    found.append(exposure_of(host.resource, opening, address))
    if host.doubt:
        found = [replace(e, certainty="unknown", notes=(host.doubt, *e.notes)) for e in found]
    return strongest(found)


def exposure_of(resource: Asset, opening: Opening, address: str) -> Exposure:
    public = f"{resource.name} has the public address {address}"
    return Exposure(
        resource=resource,
        certainty=opening.certainty,
        how=opening.how,
        address=address,
        protocol=opening.protocol,
        ports=opening.ports,
        sources=opening.sources,
        group=opening.group.id,
        group_name=opening.group.name,
        rule=opening.rule.id,
        proof=(public if address else f"{resource.name} is public", opening.how, *opening.proof),
        notes=opening.notes,
    )


def strongest(exposures: Iterable[Exposure]) -> list[Exposure]:
    """Drop each exposure that a surer one, by the same rule and route, already covers."""
    kept: dict[tuple[Asset, Asset | None, str], list[Exposure]] = {}
    for exposure in sorted(exposures, key=lambda e: (by_certainty(e), len(e.notes))):
        alike = kept.setdefault((exposure.resource, exposure.through, exposure.rule), [])
        if not any(
            other.protocol in ("all", exposure.protocol) and not exposure.ports - other.ports
            for other in alike
        ):
            alike.append(exposure)
    return [exposure for alike in kept.values() for exposure in alike]
