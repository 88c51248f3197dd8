"""This module reads the techniques of privilege escalation from the YAML file beside it."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from msgspec import Struct

from seizu_core.analysis.iam.catalog import Action, action_named
from seizu_core.util.caching import cached

ON_TARGET, ON_CHANGED = "target", "changed"


class Need(NamedTuple):
    action: Action
    on: str
    """This is `target`, `changed`, a type of resource, or empty for any that the action takes."""


class Technique(Struct, frozen=True, eq=False, dict=True):
    id: str
    how: str
    target: str
    needs: tuple[Need, ...]
    service: str = ""
    """The role must trust this service principal."""
    requires: tuple[str, ...] = ()
    change: str = ""
    for_another: str = ""
    """These words tell of the same change to a principal that the attacker can become."""
    assumes: str = ""
    label: str = ""

    @cached
    def actions(self) -> list[str]:
        return list(dict.fromkeys(need.action.name for need in self.needs))

    @cached
    def keys(self) -> frozenset[str]:
        """Return the actions that only an identity policy can give."""
        return frozenset(need.action.key for need in self.needs) - {"sts:assumerole"}

    def actions_on(self, on: str) -> list[Action]:
        return [need.action for need in self.needs if need.on == on]


@cache
def techniques() -> tuple[Technique, ...]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return tuple(map(_technique, yaml.load(text, loader)))


def _technique(written: dict[str, Any]) -> Technique:
    needs = (text.partition(" on ") for text in written["needs"])
    converted: dict[str, Any] = {
        "needs": tuple(Need(action_named(action), on) for action, _, on in needs),
        "requires": tuple(written.get("requires", ())),
        "service": f"{written['service']}.amazonaws.com" if "service" in written else "",
    }
    return Technique(**written | converted)
