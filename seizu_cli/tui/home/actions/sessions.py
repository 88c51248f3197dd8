"""Starting, opening, renaming and deleting sessions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seizu_cli.tui.dialogs.confirm import Confirm
from seizu_cli.tui.dialogs.form import Field, Form
from seizu_cli.tui.dialogs.picker import Picker, entry
from seizu_core.errors import UsageError
from seizu_core.graph.targets import DEMO
from seizu_core.knowledge.vaults import DEMO_VAULT
from seizu_core.store.sessions import Session

if TYPE_CHECKING:
    from seizu_cli.tui.home.bench import Bench


async def do_new(bench: Bench) -> None:
    await _start_on(bench, bench.desk.chat.graph)


async def do_graph(bench: Bench, name: str | None = None) -> None:
    if name is None:
        around = await bench.desk.client.surroundings()
        items = [(entry(each), each) for each in around.graphs if each != DEMO]
        if DEMO in around.graphs or not around.server:
            items.append((entry("demo", "a made-up company"), DEMO))
        note = "" if around.server else "/graph also takes a Bolt URI."
        name = await bench.app.push_screen_wait(Picker("Graph", items, note=note))
    if name:
        desk, graph = bench.desk, await bench.desk.client.graph_named(name)
        if desk.vault_ids and graph != DEMO:  # A made-up exception must not pass for a real one.
            desk.vault_ids = [id_ for id_ in desk.vault_ids if id_ != DEMO_VAULT]
        await _start_on(bench, graph)


async def do_sessions(bench: Bench) -> None:
    await bench.sidebar.toggle()


async def do_rename(bench: Bench, title: str = "") -> None:
    if (session := bench.desk.chat.session) is None:
        raise UsageError("There is no session yet.", hint="The first question starts one.")
    await retitle(bench, await bench.desk.client.session(session.id), title)


async def retitle(bench: Bench, session: Session, title: str = "") -> None:
    async def rename(values: list[str]) -> None:
        await bench.desk.client.rename_session(session, values[0])
        await bench.desk.refresh_sessions()

    if title:
        await rename([title])
        bench.app.tell("Renamed.")
    else:
        await bench.app.push_screen_wait(Form("Rename", [Field("", session.title)], rename))


async def delete(bench: Bench, session: Session) -> None:
    note = "Its questions, answers and evidence go with it. A running turn is stopped."
    if await bench.app.push_screen_wait(Confirm(f"Delete “{session.title}”?", note)):
        await bench.desk.delete(session)
        await bench.reload_history()
        if bench.desk.chat.session_id == session.id:
            await bench.show(bench.desk.new_chat(session.graph))


async def _start_on(bench: Bench, graph: str | None) -> None:
    left, chat = bench.desk.chat, bench.desk.new_chat(graph)
    if left.session is None:  # The sidebar cannot lead back to it, so its draft comes along.
        chat.draft = bench.composer.text
    await bench.show(chat)
    bench.composer.focus()
