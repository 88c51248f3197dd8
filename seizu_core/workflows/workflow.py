"""Defines a workflow: stages of activities, each of which may read an earlier one's output."""

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from itertools import count
from operator import not_
from typing import Any, ClassVar, Self

from msgspec import Struct
from pydantic import Field

from seizu_core.access.permissions import DEFAULT_ORG, Actor
from seizu_core.access.users import Identity
from seizu_core.graph.cypher.lexer import parameters_of
from seizu_core.types.frozen import Strict
from seizu_core.util.errors import UsageError
from seizu_core.util.text import shorten, spelling_hint
from seizu_core.util.validation import Keys
from seizu_core.workflows import activity_types as types
from seizu_core.workflows.definition_errors import DefinitionError, located_at, validated
from seizu_core.workflows.syncs import Watch
from seizu_core.workflows.times import Times


class Owner(Strict):
    """The user who saved a workflow, and what they could do then. Their role can only narrow it."""

    id: str
    limit: str = ""
    permissions: list[str] = Field(min_length=1)  # No scopes would mean no limit.
    org: str = DEFAULT_ORG
    vault_ids: list[str] | None = None
    token_ids: list[str] = Field([], exclude_if=not_)
    """It was saved with these tokens, and runs only until one is revoked."""

    def identity(self, asker: Actor | None = None) -> Identity:
        """Return who a run acts as. It can do no more than the `asker` who starts it, either."""
        kept = tuple(name for name in self.permissions if asker is None or asker.can(name))
        assert kept, "whoever asks for a run has what every run needs"
        vaults = asker.within_vaults(self.vault_ids).vaults if asker else self.vault_ids
        roles = (self.limit,) if self.limit else ()
        return Identity(
            user_id=self.id,
            roles=roles,
            scopes=kept,
            vaults=None if vaults is None else tuple(vaults),
            org=self.org,
            token_ids=tuple(dict.fromkeys([*self.token_ids, *(asker.token_ids if asker else ())])),
        )


class ActivityDefinition(Strict):
    """An activity is stored like this, as its author wrote it."""

    type: str
    input: str | None = None
    output: str | None = None
    parameters: dict[str, Any] | None = None


class WorkflowStage(Strict):
    # Limit (automation): A stage with over {max_length} activities is refused.
    activities: list[ActivityDefinition] = Field(min_length=1, max_length=10)


class Activity(Struct, frozen=True):
    """An activity is run like this, with its name and its parameters filled in."""

    stage: int
    type: str
    output: str
    """This names both the activity and its output."""
    parameters: types.Parameters
    input: str | None = None
    keys: Keys = ()
    """These lead to the activity in the workflow's definition."""

    @property
    def notifies(self) -> bool:
        return isinstance(self.parameters, types.NotificationParameters)

    @property
    def asks_agent(self) -> bool:
        return isinstance(self.parameters, types.SessionParameters)


class Workflow(Strict):
    """This is the one model that is checked, scheduled and run. Schedules are shorthands for it."""

    kind: ClassVar[str] = "workflow"
    noun: ClassVar[str] = "workflow"
    command: ClassVar[str] = "workflows"
    base_permissions: ClassVar[tuple[str, ...]] = ("query:execute", "workflows:write")
    is_private: ClassVar[bool] = False
    is_shorthand: ClassVar[bool] = False

    name: str
    enabled: bool = True
    graph: str
    schedule: Times | None = None
    # Limit (automation): Over {max_length} watches are refused.
    watch_scans: list[Watch] = Field([], max_length=10)
    owner: Owner
    description: str = Field("", max_length=2000)
    # Limit (automation): A workflow with over {max_length} stages is refused.
    stages: list[WorkflowStage] = Field(min_length=1, max_length=10)
    # Limit (automation): A workflow that starts over {max_length} others is refused.
    trigger_workflows: list[str] = Field([], max_length=10)
    """A successful run starts these workflows. They are saved as ids."""
    bypass_confirmations: bool = False
    # Limit (automation): A workflow's run may cost ${}, or with `budget_usd` up to ${le}. Then its
    # sessions stop, or are left out.
    budget_usd: float = Field(5.0, gt=0, le=10_000)
    """All the sessions of one run may spend this much together."""

    @classmethod
    def from_body(cls, body: dict[str, Any]) -> Self:
        """Parse the body of a record, or raise UsageError."""
        return validated(cls, body)

    def body(self) -> dict[str, Any]:
        """Return the body of the record that stores this."""
        times = self.schedule and self.schedule.model_dump(exclude_unset=True)
        stages = [stage.model_dump(exclude_none=True) for stage in self.stages]
        return self.model_dump() | {"schedule": times, "stages": stages}

    @classmethod
    def owner_for(cls, actor: Actor) -> Owner:
        return Owner(
            id=actor.id,
            limit=actor.limit,
            permissions=sorted(actor.permissions),
            org=actor.org,
            vault_ids=None if actor.vaults is None else sorted(actor.vaults),
            token_ids=[*actor.token_ids],
        )

    def required_permissions(self) -> tuple[str, ...]:
        """Return what the owner must have, both when saving and at each run."""
        more = (name for each in self.activities() for name in each.parameters.permissions)
        return tuple(dict.fromkeys([*self.base_permissions, *more]))

    def located_at(self, *keys: str | int) -> AbstractContextManager[None]:
        """Make an error of the block name this place in the definition."""
        return located_at(*keys)

    def activities(self) -> Iterator[Activity]:
        """Yield the activities in order. One with no `output` is named after its type."""
        taken = {each.output for stage in self.stages for each in stage.activities}
        for number, stage in enumerate(self.stages):
            for index, each in enumerate(stage.activities):
                keys = ("stages", number, "activities", index)
                with located_at(*keys, "type"):
                    model = types.parameters_for(each.type)
                parameters = validated(model, each.parameters or {}, (*keys, "parameters"))
                names = (each.type if n == 1 else f"{each.type}_{n}" for n in count(1))
                taken.add(output := each.output or next(n for n in names if n not in taken))
                yield Activity(number, each.type, output, parameters, each.input, keys)

    def activity(self, output: str) -> Activity:
        return next(each for each in self.activities() if each.output == output)

    def asks_agent(self) -> bool:
        return any(each.asks_agent for each in self.activities())

    def state_key(self, activity: Activity) -> tuple[str, object]:
        """Return the name of an activity's saved state, and what must not change for it to hold."""
        return f"{activity.type}:{activity.output}", [self.graph, self._state_basis(activity)]

    def _state_basis(self, activity: Activity) -> object:
        # A changed limit does not start afresh, and no edit of its query pays for a repo twice.
        if isinstance(activity.parameters, types.CveRepoReportParameters):
            return activity.parameters.once_per
        fields = {"destination", "cypher", "parameters", "prompt"}
        source = activity.input and self._state_basis(self.activity(activity.input))
        return [activity.parameters.model_dump(include=fields), source]

    def check(self) -> None:
        """Raise UsageError if this must not be saved. It needs no graph and no database."""
        if self.schedule and self.watch_scans:
            raise DefinitionError((), "it has both schedule and watch_scans", "Keep one.")
        with self.located_at("schedule" if self.schedule else "watch_scans"):
            for trigger in [self.schedule] if self.schedule else self.watch_scans:
                trigger.check()
        before: dict[str, Activity] = {}
        for each in self.activities():
            if not self.is_shorthand:  # There Seizu chooses the names.
                with self.located_at(*each.keys, "output"):
                    _check_output(each.output, before)
            with self.located_at(*each.keys, "input"):
                _check_input(each, before)
            if isinstance(each.parameters, types.QueryParameters):
                with self.located_at(*each.keys, "parameters", "cypher"):
                    _check_values(each.parameters, each.input)
            before[each.output] = each
        if self.asks_agent() and self.schedule and not self.schedule.is_at_most_hourly:
            with self.located_at("schedule"):
                raise UsageError(
                    f"A {self.noun} that asks the agent repeats in whole hours, "
                    "at most once an hour.",
                    hint="A query can run every minute, and costs nothing.",
                )


def _check_output(name: str, before: Mapping[str, Activity]) -> None:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,59}", name, re.ASCII):
        raise UsageError("it should be a letter, then up to 59 letters, digits, _ or -.")
    if name in before:
        raise UsageError(f"another activity's output is called {name}.", hint="Rename one.")


def _check_input(activity: Activity, before: Mapping[str, Activity]) -> None:
    earlier = {name: each for name, each in before.items() if each.stage < activity.stage}
    if (name := activity.input) is None:
        if isinstance(activity.parameters, types.CveRepoReportParameters):
            raise UsageError("it is missing.", hint="Name an output with a column `repo`.")
    elif isinstance(activity.parameters, types.ScanParameters):
        raise UsageError("a scan reads the whole graph, and takes no rows.", hint="Drop `input`.")
    elif name not in earlier:
        near = spelling_hint(name, earlier)
        raise UsageError(
            f"no earlier stage has the output {shorten(name, 60)!r}.",
            hint=near or "The activities of one stage run together, so put this in a later one.",
        )
    elif earlier[name].notifies:
        raise UsageError(f"{name} is a notification, and has no rows to pass on.")


def _check_values(query: types.QueryParameters, source: str | None) -> None:
    """Refuse a parameter with no value: an engine may take it for null, and find nothing."""
    used = parameters_of(query.cypher)
    if source and "input" in query.parameters:
        raise UsageError("$input is kept for the input's rows.", hint="Rename that parameter.")
    if source and "input" not in used:
        raise UsageError(f"it does not use $input, the rows of {source}.", hint="Drop `input`.")
    for name in used:
        if name not in query.parameters and not (source and name == "input"):
            hint = "Give the activity an `input`." if name == "input" else "Give it as a parameter."
            raise UsageError(f"${shorten(name, 60)} has no value.", hint=hint)
