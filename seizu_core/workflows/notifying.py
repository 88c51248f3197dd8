"""The activities `webhook` and `slack`."""

import asyncio
import json
from typing import Any

from seizu_core.errors import SeizuError
from seizu_core.masking import Masker
from seizu_core.results import Evidence
from seizu_core.schedules.destinations import url_of
from seizu_core.store.runs import Done, Runs
from seizu_core.store.schedule_notes import Note
from seizu_core.workflows import news, payloads
from seizu_core.workflows.plan import Task

DELIVERY_SECONDS = 10


class DeliveryError(SeizuError):
    code = "not_delivered"


async def notify(task: Task) -> Done:
    """What was told is noted only once it has arrived, so the next run makes up for a failure."""
    run, activity, guest = task.run, task.activity, task.guest
    assert task.source, "a notification is about something"
    name = activity.parameters["destination"]
    url = url_of(guest.settings, name)
    asked = {key: value for key, value in task.source.parameters.items() if key != "max_rows"}
    note = Note(guest.database, run.schedule_id, activity.output, [task.plan.graph, asked])
    latest, told = _news(task, note.read())
    if latest is None:
        return Done(summary=f"Nothing new for {name}.")
    about = {
        "name": task.plan.name,
        "kind": run.kind,
        "schedule_id": run.schedule_id,
        "run_id": run.id,
        "at": run.created_at,
        "thread_id": task.input and task.input.session_id,
    }
    # Rows are masked already. An answer or an error could still quote a secret.
    texts = Masker().mask(latest.model_dump(include={"answer", "remarks"}))
    shape = payloads.for_slack if activity.type == "slack" else payloads.for_webhook
    await _post(name, url, shape(latest.model_copy(update=texts), about))
    with guest.database.transaction():
        if Runs(guest.database).find(run.id):  # Else the schedule was deleted meanwhile.
            note.write(told)
    return Done(summary=f"Notified {name}.")


def _news(task: Task, told: news.Told) -> tuple[news.News | None, news.Told]:
    done = task.input or Done(status="failure")
    if done.output is None or done.status == "failure":
        return news.of_failure(done, told)
    if done.session_id is None:
        return news.of_query(Evidence(**done.output), told)
    turn = task.guest.turns.latest(done.session_id)
    return news.of_chat(done, turn.result.evidence if turn and turn.result else [], told)


async def _post(name: str, url: str, payload: dict[str, Any]) -> None:
    """Neither the library's error nor the reply is quoted, since either may hold the URL."""
    import httpx

    body, headers = json.dumps(payload), {"Content-Type": "application/json"}
    try:
        async with (
            asyncio.timeout(DELIVERY_SECONDS),
            httpx.AsyncClient(follow_redirects=False, timeout=None) as http,
            http.stream("POST", url, content=body, headers=headers) as reply,
        ):
            if reply.is_success:
                return
            cause = f"it answered {reply.status_code}"
    except TimeoutError:
        cause = f"no answer came in {DELIVERY_SECONDS} s"
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ExceptionGroup) as error:
        cause = f"it cannot be reached ({type(error).__name__})"
    raise DeliveryError(
        f"{name} was not notified: {cause}.",
        hint="Check its URL in SEIZU_WEBHOOKS. The next run tells it what it missed.",
    )
