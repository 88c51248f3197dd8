"""The activities that read the graph, as the run's owner and through the same gate as a turn."""

from seizu_core.errors import UsageError
from seizu_core.graph.rows import RowLimits
from seizu_core.hosting.admission import admit
from seizu_core.results import Outcome
from seizu_core.store.runs import Done, Runs
from seizu_core.text import counted, shorten
from seizu_core.turns.local import LocalClient
from seizu_core.turns.order import Question
from seizu_core.turns.turn import STOPPED
from seizu_core.workflows.plan import Task

MOST_RESULT_BYTES = 500_000


async def run_query(task: Task) -> Done:
    given, client = task.activity.parameters, LocalClient(task.guest.settings, workspace=task.guest)
    found = await client.read_with_tool(
        "graph__query",
        {"query": given["cypher"], "params": given["params"]},
        graph=task.plan.graph,
        limits=RowLimits(given["max_rows"], MOST_RESULT_BYTES),
    )
    summary = f"{counted(len(found.rows), 'row')}."
    if found.inconclusive:
        summary = "Inconclusive: the graph lacks something that the query needs."
    elif found.truncated:
        summary = f"Cut at {counted(len(found.rows), 'row')}: there are more."
    is_whole = not (found.inconclusive or found.truncated)
    status: Outcome = "success" if is_whole else "partial"
    return Done(status=status, summary=summary, output=found.model_dump())


async def ask_agent(task: Task) -> Done:
    guest, run, name = task.guest, task.run, task.activity.output
    if not guest.settings.chat_enabled:
        raise UsageError("No chat runs, since CHAT_ENABLED is false.")
    question = Question(
        task.activity.parameters["prompt"],
        graph=task.plan.graph,
        # An owner who has lost the bypass still gets an answer, and no change is made.
        bypass=task.activity.parameters["bypass"] and guest.actor().can("chat:bypass_permissions"),
        origin="scheduled",
        title=f"{shorten(task.plan.name, 60)} (run {run.number})",
        timeout_seconds=guest.settings.seizu_schedule_timeout_seconds,
    )
    job, _ = admit(guest, question, f"run:{run.id}:{name}")
    # The run must know its session even if this process dies.
    begun = Done(status="running", session_id=job.session_id)
    Runs(guest.database).save_activity(run.id, name, begun)
    if (result := await task.host.run(job.id)) is None:
        return Done(status="failure", errors=[STOPPED])
    # The model may say so, but a row that lies beyond the cut would never be news.
    is_cut = result.outcome == "success" and any(c.code == "truncated" for c in result.caveats)
    is_private = any(each.vault_ids for each in result.evidence)  # An admin sees every summary.
    return Done(
        status="partial" if is_cut else result.outcome,
        summary="An answer that draws on documents." if is_private else shorten(result.answer, 200),
        errors=result.errors,
        output={
            "answer": result.answer,
            "remarks": [*map(list, result.remarks())],
            "usage": result.usage.model_dump(),
        },
    )
