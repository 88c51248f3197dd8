"""Carries out a run with no server."""

from seizu_core.hosting.host import Host
from seizu_core.settings import Settings
from seizu_core.store.runs import Runs
from seizu_core.turns.workspace import Workspace
from seizu_core.workflows.engine import Engine


async def run_here(settings: Settings, run_id: str, graph: str) -> None:
    """Whoever has this machine's settings may use any graph, so the schedule's is offered."""
    settings = settings.model_copy(update={"seizu_served_graphs": graph})
    workspace = Workspace(settings)
    try:
        workspace.start_tracing()
        async with Host(workspace) as host:
            if run := Runs(workspace.database).find(run_id):
                await Engine(host).run(run.id, run.stage)
    finally:
        await workspace.close()
