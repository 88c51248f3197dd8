"""Checks a workflow against the caller's permissions, the settings and the graph."""

from contextlib import suppress

from msgspec.structs import replace

from seizu_core.graph.cypher.guard import Guard
from seizu_core.plugins.skill_library import offers_skill, skills_of
from seizu_core.queries.built_in_reads import BUILT_IN_READS
from seizu_core.queries.review import check_reference, review
from seizu_core.queries.saved_query import is_tool_name
from seizu_core.store.records import Record
from seizu_core.tools.context import ToolContext
from seizu_core.tools.evidence import masking_errors
from seizu_core.tools.registry import Toolbox
from seizu_core.tools.tool import Json
from seizu_core.util.errors import GraphUnavailableError, UsageError
from seizu_core.workflows import activity_types as types
from seizu_core.workflows.chains import with_follower_ids
from seizu_core.workflows.destinations import url_of
from seizu_core.workflows.workflow import Workflow


def require_may_run(context: ToolContext, workflow: Workflow) -> None:
    if workflow.asks_agent() and not context.settings.chat_enabled:
        raise UsageError("No chat can be scheduled or run, since CHAT_ENABLED is false.")
    for permission in workflow.required_permissions():
        context.actor.require(permission, to=f"run this {workflow.noun}")


async def checked_workflow(
    context: ToolContext, kind: type[Workflow], before: Record | None, changes: Json
) -> tuple[Workflow, list[str]]:
    """Apply `changes` with the caller as owner, and return the checked workflow and warnings."""
    graphs = context.graphs
    assert graphs, "every workspace offers its graphs"
    for permission in kind.base_permissions:
        context.actor.require(permission, to=f"run a {kind.noun}")
    at_hand = context.graph.graph.name if context.graph else None
    body: Json = dict(before.body) if before else {"graph": at_hand}
    if changes.get("schedule") or changes.get("watch_scans"):
        body |= {"schedule": None, "watch_scans": []}
    body |= changes | {"owner": kind.owner_for(context.actor)}
    body |= {"graph": graphs.target(body["graph"]), "schedule": body.get("schedule") or None}
    workflow = kind.from_body(body)
    workflow.check()
    require_may_run(context, workflow)
    if workflow.bypass_confirmations:
        context.actor.require("chat:bypass_permissions", to="bypass confirmations")
    if not kind.is_shorthand or "actions" in changes:
        _check_destinations_and_skills(context, workflow)
    if not kind.is_shorthand:
        workflow = with_follower_ids(context.database, workflow, before.id if before else "new")
    reader = await graphs.reader(workflow.graph, lambda _: None)
    return workflow, await _check_queries(replace(context, graph=reader), workflow)


def _check_destinations_and_skills(context: ToolContext, workflow: Workflow) -> None:
    for each in workflow.activities():
        given = each.parameters
        if isinstance(given, types.PostParameters):
            with workflow.located_at(*each.keys, "parameters", "destination"):
                url_of(context.settings, given.destination)
        elif isinstance(given, types.SessionParameters) and given.skill:
            with workflow.located_at(*each.keys, "parameters", "skill"):
                skill = skills_of(context.services).get(given.skill)
                toolbox = Toolbox(context, for_agent=True)
                if not offers_skill(toolbox, skill):
                    missing = ", ".join(toolbox.lacking(skill.tools) or ["skills__load"])
                    raise UsageError(f"{skill.id} needs {missing}, which your agent lacks.")


async def _check_queries(context: ToolContext, workflow: Workflow) -> list[str]:
    """Refuse a query that would fail at every run, and return warnings about the others."""
    statements, places = [], []
    for each in workflow.activities():
        if isinstance(query := each.parameters, types.QueryParameters):
            params: Json = query.parameters | ({"input": []} if each.input else {})
            label = "The query" if workflow.is_shorthand else each.output
            statements.append((label, query.cypher, params))
            places.append(place := (*each.keys, "parameters", "cypher"))
            if (name := query.cypher.strip()) in BUILT_IN_READS:
                with workflow.located_at(*place):
                    raise UsageError(
                        f"{name} is a built-in tool, which a schedule's query cannot name.",
                        hint="Name a saved query, or use a workflow with the activity `scan`.",
                    )
            if not is_tool_name(query.cypher):
                with workflow.located_at(*place):
                    Guard.of(context.settings).check(query.cypher)
    with suppress(GraphUnavailableError):
        for (_, cypher, params), place in zip(statements, places, strict=True):
            with workflow.located_at(*place), masking_errors(cypher, context.masker()):
                await check_reference(context, cypher, params)
        return await review(context, statements)
    return ["The graph cannot be reached, so no query was checked."]
