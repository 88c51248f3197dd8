"""The composer's helpers, the other screens, and leaving."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seizu_cli.tui.commands import COMMANDS
from seizu_cli.tui.composer.editor import edited
from seizu_cli.tui.dialogs.confirm import Confirm
from seizu_cli.tui.dialogs.picker import Picker, entry
from seizu_cli.tui.text import key_name, literal
from seizu_core.errors import UsageError
from seizu_core.text import counted
from seizu_core.turns.admission import MAX_QUESTION_CHARS

if TYPE_CHECKING:
    from seizu_cli.tui.home.bench import Bench


async def do_cypher(bench: Bench) -> None:
    """From the palette or a key. A typed one is a turn, not a command."""
    bench.composer.write(f"/cypher {bench.composer.text}")
    bench.composer.focus()


async def do_history(bench: Bench) -> None:
    if not bench.composer.earlier:
        raise UsageError("There are no earlier questions yet.")
    picker = Picker("Earlier questions", [(entry(text), text) for text in bench.composer.earlier])
    if text := await bench.app.push_screen_wait(picker):
        bench.composer.write(text)
        bench.composer.focus()


async def do_editor(bench: Bench) -> None:
    composer = bench.composer
    draft = composer.pastes.expanded(composer.text)
    if len(draft) > MAX_QUESTION_CHARS:  # Its pastes will go as context, and so stay marks.
        draft = composer.text
    text = await edited(bench.app, draft, ".cypher" if draft.startswith("/cypher") else ".md")
    composer.write(text if len(text) <= MAX_QUESTION_CHARS else composer.pastes.shortened(text))


async def do_thinking(bench: Bench) -> None:
    bench.conversation.fold_thinking()


async def do_schema(bench: Bench) -> None:
    from seizu_cli.tui.pages.schema import SchemaPage

    schema = await bench.desk.client.schema(bench.desk.chat.required_graph())
    await bench.app.push_screen(SchemaPage(bench, schema))


async def do_reports(bench: Bench) -> None:
    from seizu_cli.tui.pages.reports import open_report

    await open_report(bench, bench.desk.chat.required_graph())


async def do_theme(bench: Bench) -> None:
    app = bench.app
    if app.no_color:
        raise UsageError("NO_COLOR is set, so there are no colours to change.")
    app.theme = "light" if app.current_theme.dark else "dark"
    app.preferences.save_theme(app.theme)


async def do_palette(bench: Bench) -> None:
    items = []
    for command in (c for c in bench.vocabulary.commands() if c is not COMMANDS["palette"]):
        key = bench.app.preferences.key(command.name)
        label = entry(f"/{command.name}", command.help, 12).truncate(64, pad=True)
        items.append((label + literal(key_name(key) if key else ""), command.name))
    if name := await bench.app.push_screen_wait(Picker("Commands", items)):
        if COMMANDS[name].is_whole or name == "cypher" or bench.composer.text:
            await bench.run(name)
        else:
            bench.composer.write(f"/{name} ")


async def do_help(bench: Bench) -> None:
    from seizu_cli.tui.dialogs.keys import KeysHelp

    await bench.app.push_screen(KeysHelp(bench.vocabulary.commands(), bench.app.preferences.key))


async def do_exit(bench: Bench) -> None:
    running = sum(chat.is_running and not chat.is_stopping for chat in bench.desk.chats)
    question = Confirm(f"Stop {counted(running, 'running turn')}, and leave?")
    runs_on = bench.desk.surroundings.server
    if runs_on or not running or await bench.app.push_screen_wait(question) is True:
        used = (chat.session_id for chat in (bench.desk.chat, *reversed(bench.desk.chats)))
        bench.app.exit(next(filter(None, used), None))
