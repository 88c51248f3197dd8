"""Sets a batch up: its budget, and the journal of whichever earlier run it may go on with."""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.budget.limits import Amount
from seizu_core.client.batches.batch import Batch
from seizu_core.client.batches.budget import BatchBudget
from seizu_core.client.batches.journal import Reuse, open_journal
from seizu_core.client.front_end import FrontEndClient
from seizu_core.settings import Settings
from seizu_core.types.events import Event
from seizu_core.types.turn_requests import Question


class BatchRequest(Struct, frozen=True):
    source: str | None
    """This is the file's whole path. Questions from a pipe are known by their text alone."""
    questions: Sequence[str]
    like: Question
    """Every question has the options of this one. Its `budget_usd` is for all together."""
    jobs: int
    reuse: Reuse


@asynccontextmanager
async def open_batch(
    client: FrontEndClient,
    settings: Settings,
    request: BatchRequest,
    on_event: Callable[[int, Event], None],
) -> AsyncIterator[Batch]:
    like = request.like
    standing = await client.model_status(like.selection, None)
    each = Amount(standing.cost_cap_usd or math.inf, standing.token_cap or math.inf)
    total = Amount(
        like.budget_usd or settings.chat_run_cost_budget_usd or math.inf,
        settings.chat_run_token_budget or each.tokens,
    )
    named = like.graph and await client.graph_named(like.graph)
    identity = [
        request.source or [*request.questions],
        named or (await client.me()).usual_graph,
        [standing.model, standing.profile, standing.effort],
        [like.context, like.vault_ids, like.attachments, like.bypass],
        [settings.seizu_server, settings.seizu_user, settings.seizu_role, settings.seizu_org],
    ]
    questions = [replace(like, text=text) for text in request.questions]
    with open_journal(settings.folders.data / "batches", identity, request.reuse) as journal:
        yield Batch(client, questions, journal, BatchBudget(total, each), request.jobs, on_event)
