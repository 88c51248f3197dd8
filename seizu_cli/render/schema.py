"""Prints a graph's schema, for a person or as JSON."""

from dataclasses import asdict

from seizu_cli.render.rows import print_rows
from seizu_cli.terminal.output import note, say, say_json
from seizu_core.client.display.graphs import GraphSchema, LabelProfile, SchemaText
from seizu_core.util.errors import NotFoundError
from seizu_core.util.masking import Masker
from seizu_core.util.text import age, closest, did_you_mean


def print_schema(schema: GraphSchema, names: list[str], masker: Masker, as_json: bool) -> None:
    profiles = {**schema.relationship_types, **schema.labels}
    for name in names:
        if name not in profiles:
            hint = did_you_mean(closest(name, profiles))
            raise NotFoundError(f"The graph has no label or relationship type {name!r}.", hint=hint)
    if as_json:
        say_json(_as_json(schema, names, masker))
    elif names:
        for name in names:
            if name in schema.labels:
                _print_detail(name, schema.labels[name], schema, masker)
            if name in schema.relationship_types:
                _print_detail(name, schema.relationship_types[name], schema, masker)
    else:
        say(SchemaText(schema, masker).headline() + "\n")
        rows = [
            [
                name,
                p.count,
                len(p.properties),
                age(p.last_sync) if p.last_sync else None,
                p.lagging or None,
            ]
            for name, p in schema.labels.items()
        ]
        print_rows(["label", "nodes", "properties", "synced", "missed by that sync"], rows)
        say("")
        types = [[name, profile.count] for name, profile in schema.relationship_types.items()]
        print_rows(["relationship type", "count"], types)
        note("Add --label NAME for its properties and relationships.")


def _print_detail(name: str, profile: LabelProfile, schema: GraphSchema, masker: Masker) -> None:
    text, is_label = SchemaText(schema, masker), profile is schema.labels.get(name)
    also = "".join(f" :{label}" for label in text.always_with(name) if is_label)
    heading = f"[:{name}]" if name in schema.labels and not is_label else name
    say(f"{heading}: {profile.count:,}" + (f", also{also}" if also else "") + "\n")
    rows = [
        [
            key,
            found.types,
            f"{found.count:,} of {profile.examined:,}",
            masker.sample_values(key, found.values) or None,
        ]
        for key, found in profile.properties.items()
    ]
    print_rows(["property", "type", "set on", "values"], rows)
    say("\n" + "\n".join(text.patterns(name)) + "\n")


def _as_json(schema: GraphSchema, names: list[str], masker: Masker) -> dict[str, object]:
    document = asdict(schema.masked(masker))
    del document["label_sets"]
    document["last_sync"] = schema.last_sync
    for kind in ("labels", "relationship_types"):
        document[kind] = {n: p for n, p in document[kind].items() if n in names or not names}
        for profile in document[kind].values():
            del profile["lagging_names"]
    if names:
        involved = ({*p["start"], p["type"], *p["end"]} for p in document["patterns"])
        pairs = zip(document["patterns"], involved, strict=True)
        document["patterns"] = [pattern for pattern, parts in pairs if parts.intersection(names)]
    return document
