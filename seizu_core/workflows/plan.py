"""What a run does, as data."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from seizu_core.hosting.guest import Guest
from seizu_core.hosting.host import Host
from seizu_core.schedules.definitions import Schedule, ScheduledChat, ScheduledQuery
from seizu_core.store.runs import Done, Run


@dataclass(frozen=True)
class Activity:
    type: str
    output: str
    """Its name within the run."""
    parameters: dict[str, Any]
    input: str | None = None
    """The output of an earlier stage."""
    reports_failure: bool = False
    """It runs even after a failure, which ends the run for all others."""


@dataclass(frozen=True)
class Plan:
    name: str
    graph: str
    needs: tuple[str, ...]
    stages: list[list[Activity]]
    """One after another, and the activities of each together."""


@dataclass(frozen=True)
class Task:
    """One activity of one run."""

    host: Host
    guest: Guest
    run: Run
    plan: Plan
    activity: Activity
    source: Activity | None
    input: Done | None
    """What came of `source`."""


Performer: TypeAlias = Callable[[Task], Awaitable[Done]]


def plan_of(schedule: Schedule) -> Plan:
    if isinstance(schedule, ScheduledQuery):
        query = {"cypher": schedule.cypher, "params": schedule.values}
        first = Activity("query", "query", query | {"max_rows": schedule.max_rows})
    else:
        assert isinstance(schedule, ScheduledChat)
        chat = {"prompt": schedule.prompt, "bypass": schedule.bypass_confirmations}
        first = Activity("agent_chat", "chat", chat)
    notifications = [
        Activity(
            action.action_type,
            f"{action.action_type}:{action.action_config.destination}",
            dict(action.action_config),
            input=first.output,
            reports_failure=True,
        )
        for action in schedule.actions
    ]
    stages = [stage for stage in ([first], notifications) if stage]
    return Plan(schedule.name, schedule.graph, schedule.needs, stages)
