"""Runs a schedule or a workflow for a command, and waits for its end."""

from typing import TYPE_CHECKING

from seizu_cli.commands.shared.following import stopped_by_signals
from seizu_cli.commands.shared.runtime import with_client
from seizu_cli.terminal.output import note
from seizu_core.client.workflows import Json, run_to_end

if TYPE_CHECKING:
    from seizu_core.client.front_end import FrontEndClient


def finished_run(workflow: Json, run_id: str | None = None) -> Json:
    """Return the run once it has ended. SIGTERM stops it as Ctrl-C does, so that it notifies."""
    import asyncio

    async def work(client: "FrontEndClient") -> Json:
        running = asyncio.create_task(run_to_end(client, workflow, note, run_id))
        with stopped_by_signals(running.cancel):
            return await running

    try:
        return with_client(work)
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
