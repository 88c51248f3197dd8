"""The directory holds the things that a question can name, and which of them belong together."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.bulk import flag
from seizu_core.analysis.iam.arns import account_of, is_account_id, root_arn
from seizu_core.analysis.iam.estate import Estate
from seizu_core.analysis.iam.loading_resources import read_tags
from seizu_core.analysis.saved_queries.query_run import QueryRun
from seizu_core.findings.owners import read_owners
from seizu_core.questions.vocabulary import Kind, data, kinds, tests
from seizu_core.tools.context import ToolContext
from seizu_core.util.caching import cached

_SEPARATORS = re.compile(r"[-_./:@ ]+")
# These repeat the names of what they belong to, so a part of a name does not mean them.
_WHOLE_NAMES_ONLY = ("policy", "snapshot", "access_key", "subnet", "vpc", "volume", "root")


class Thing(Struct, frozen=True, eq=False):
    key: str
    """This is its ARN, or else its id."""
    kind: str
    name: str
    id: str = ""
    account: str = ""
    owner: str | None = None
    tags: Mapping[str, str] = {}
    properties: Mapping[str, Any] = {}

    @property
    def texts(self) -> set[str]:
        """Return all that names it, in lower case."""
        kind = kinds()[self.kind]
        others = (self.properties.get(key) for key in (kind.name, *kind.aliases))
        texts = (self.key, self.id, self.name, *others)
        return {str(text).lower() for text in texts if text}


def outsider(id_: str, name: str) -> Thing:
    return Thing(id_, "outsider", name, id_, account_of(id_))


def joined(text: str) -> str:
    """Return a name with a hyphen at each end and between its parts, however they were parted."""
    return f"-{_SEPARATORS.sub('-', text.lower())}-"


class Directory:
    def __init__(self, run: QueryRun, estate: Estate, things: Iterable[Thing]) -> None:
        self.run = run
        self.estate = estate
        self.things = {thing.key: thing for thing in things}
        self.accounts = estate.accounts | run.syncs.names
        self.owners = {thing.owner for thing in self.things.values() if thing.owner}
        self._links: dict[tuple[str, str], dict[str, set[Thing]]] = {}

    @classmethod
    async def open(cls, context: ToolContext) -> Self:
        run = await QueryRun.open(context.reader.graph, context.settings, {}, [])
        access = await run.access()
        run, estate = run.sharing(access), access.estate
        owners = await read_owners(run, estate)
        things = [
            replace(thing, owner=owners[thing.key].name) if thing.key in owners else thing
            for name, kind in kinds().items()
            for thing in await _read(run, estate, name, kind)
        ]
        return cls(run, estate, things)

    def of_kind(self, *wanted: str) -> list[Thing]:
        return [thing for thing in self.things.values() if thing.kind in wanted]

    def get(self, key: str) -> Thing | None:
        """Return the thing with this key. An object's key gives its bucket."""
        if key in self.things:
            return self.things[key]
        if ":s3:::" in key:
            return self.things.get(key.partition("/")[0])
        account = account_of(key)
        if key.endswith(":root") and is_account_id(account):
            return outsider(root_arn(account, self.estate.partition), f"account {account}")
        return None

    def called(self, text: str) -> list[Thing]:
        """Return the things with this whole name, id, ARN or address, in any case."""
        return self._by_text.get(text.lower()) or self._by_text.get(joined(text), [])

    def partly_called(self, text: str) -> list[Thing]:
        part = joined(text)
        return [thing for name, thing in self._joined_names if part in name]

    async def links(self, start: str, end: str) -> dict[str, set[Thing]]:
        """Return the things of the kind `end` that belong with each thing of the kind `start`."""
        if (start, end) not in self._links:
            found: defaultdict[str, set[Thing]] = defaultdict(set)
            for first, second in await self._pairs(start, end):
                found[first.key].add(second)
            for second, first in await self._pairs(end, start):
                found[first.key].add(second)
            for one, middle, other in data("kinds")["chains"]:
                if {one, other} == {start, end}:
                    onward = await self.links(middle, end)
                    for key, steps in (await self.links(start, middle)).items():
                        found[key].update(*(onward.get(step.key, ()) for step in steps))
            self._links[start, end] = dict(found)
        return self._links[start, end]

    async def _pairs(self, start: str, end: str) -> list[tuple[Thing, Thing]]:
        bulk, pairs = self.run.bulk, []
        for types in (types for a, b, types in data("kinds")["links"] if (a, b) == (start, end)):
            for first in kinds()[start].labels:
                for second in kinds()[end].labels:
                    pairs += await bulk.links(first, types, second)
        for first, into, middle, out_of, second in data("kinds")["bridges"]:
            if (first, second) == (start, end):
                onward = await bulk.targets(middle, out_of, kinds()[end].labels[0])
                steps = await bulk.links(kinds()[start].labels[0], into, middle)
                pairs += [(id_, last) for id_, step in steps for last in onward[step]]
        starts, ends = ({each.id: each for each in self.of_kind(kind)} for kind in (start, end))
        return [(starts[a], ends[b]) for a, b in pairs if a in starts and b in ends]

    @cached
    def _by_text(self) -> dict[str, list[Thing]]:
        found = defaultdict(list)
        # A root user has the name of its account, which is a place and not a thing.
        for thing in (each for each in self.things.values() if each.kind != "root"):
            for text in {*thing.texts, joined(thing.name)}:
                found[text].append(thing)
        return dict(found)

    @cached
    def _joined_names(self) -> list[tuple[str, Thing]]:
        things = self.things.values()
        return [(joined(t.name), t) for t in things if t.kind not in _WHOLE_NAMES_ONLY]


async def _read(run: QueryRun, estate: Estate, name: str, kind: Kind) -> list[Thing]:
    methods = (test.by.get(name, {}) for test in tests().values())
    judged = [method["property"] for method in methods if "property" in method]
    keys = ["arn", "region", kind.name, *kind.aliases, *kind.shows.values(), *judged]
    keys += [kind.unless] if kind.unless else []
    known = {each.id: each for each in estate.of_kind(name)}
    things = []
    for label in filter(run.bulk.has, kind.labels):
        accounts, tags = await run.bulk.owners(label), await read_tags(run.bulk, label)
        for node in await run.bulk.nodes(label, *keys):
            if flag(node.get(kind.unless)):
                continue
            id_ = str(node["id"])
            resource = known.get(id_)
            key = resource.arn if resource else str(node["arn"] or id_)
            own_name = str(node[kind.name] or id_)
            # A key with no alias is known by its description.
            is_named = resource and (resource.name != id_ or not node[kind.name])
            things.append(
                Thing(
                    key=key,
                    kind=name,
                    name=resource.name if resource and is_named else own_name,
                    id=id_,
                    account=resource.account if resource else accounts.get(id_, account_of(key)),
                    tags=(resource.tags if resource else None) or tags.get(id_, {}),
                    properties=node,
                )
            )
    return sorted(things, key=lambda thing: thing.name)
