"""Carries out what the user asks of the main screen, by a key, a command or a question."""

from msgspec.structs import replace

from seizu_cli.tui.commands import ALIASES, COMMANDS
from seizu_cli.tui.conversation.turn import TurnAction
from seizu_cli.tui.failures import explain
from seizu_cli.tui.home import actions
from seizu_cli.tui.home.sidebar import SessionAction
from seizu_cli.tui.home.view import HomeView
from seizu_cli.tui.messages import (
    DiscussFinding,
    HomeMessage,
    OpenNode,
    RunCommand,
    SendDraft,
    StrayText,
    WriteDraft,
)
from seizu_cli.tui.state.requests import ChatRequest, as_command
from seizu_core.types.turn_requests import MAX_QUESTION_CHARS
from seizu_core.util.errors import PermissionDeniedError, UsageError


class Controller:
    def __init__(self, view: HomeView) -> None:
        self.view = view
        self.state = view.state
        self.composer = view.composer

    async def handle(self, message: HomeMessage) -> None:
        view = self.view
        match message:
            case SendDraft():
                await self._send(message.draft)
            case RunCommand():
                await self._run(message.name)
            case StrayText():
                self.composer.insert(message.text)
            case WriteDraft():
                kept = self.composer.text if message.append else ""
                self.composer.write(f"{kept} {message.text}".lstrip())
                self.composer.focus()
                view.screen.pop_until_active()
            case OpenNode():
                from seizu_cli.tui.evidence.node import NodePage

                await view.app.push_screen(NodePage(self.state, message.node))
            case DiscussFinding():
                await actions.findings.discuss(view, message)
            case TurnAction():
                await actions.turns.act_on(view, message)
            case SessionAction(action="open"):
                await view.show(self.state.chat_of(message.session))
            case SessionAction(action="rename"):
                await actions.sessions.retitle(view, message.session)
            case SessionAction(action="delete"):
                await actions.sessions.delete(view, message.session)

    def redraw_soon(self) -> None:
        self.view.redraw_soon()

    def show_progress(self, message: str) -> None:
        if self.state.chat.logs:
            self.view.app.tell(f"{message}.")
        else:
            self.view.welcome.show_progress(message)

    def interrupt(self) -> None:
        """Stop the running turn, or else clear the draft."""
        if self.state.chat.is_running:
            self.state.chat.stop()
        else:
            self.composer.write("")
            self.view.editing = None
            self.redraw_soon()

    def escape(self) -> None:
        chat = self.state.chat
        if chat.is_running or chat.queue:
            chat.stop()
        elif self.view.editing and self.composer.has_focus:
            self.view.editing = None
            self.composer.write(chat.draft)
        else:
            chat.problem = ""
            self.composer.focus()
        self.redraw_soon()

    def switch_focus(self) -> None:
        if not self.composer.has_focus:
            self.composer.focus()
        elif self.state.chat.logs:
            self.view.conversation.enter()
        else:
            self.view.welcome.enter()

    def jump_to_end(self) -> None:
        self.view.conversation.follow()

    def page(self, direction: str) -> None:
        sidebar = self.view.sidebar
        target = sidebar.choices if sidebar.has_focus_within else self.view.conversation
        getattr(target, f"action_page_{direction}")()

    async def _send(self, draft: str) -> None:
        """Send a draft as a command or a question. If that fails, put it back in the composer."""
        chat, pastes = self.state.chat, self.composer.pastes
        text, chat.problem = pastes.expanded(draft), ""
        name, rest = as_command(text) or ("", "")
        try:
            if unknown := pastes.unknown(draft):
                hint = "Paste it again, or open its session and use /retry or /edit."
                raise UsageError(f"The text of {unknown[0]} is no longer at hand.", hint=hint)
            if name != "cypher" and (name in COMMANDS or name in ALIASES):
                await self._run(ALIASES.get(name, name), rest)
            elif name:
                await self._ask_typed(self.state.slash_commands.request(name, rest))
            elif (len(text) > MAX_QUESTION_CHARS and text != draft) or pastes.holds_context(draft):
                await self._ask_typed(ChatRequest(draft, context=pastes.apart(draft)))
            else:
                await self._ask_typed(ChatRequest(text))
        except Exception as error:
            chat.problem = explain(error)
            if not (name in COMMANDS or name in ALIASES) or rest:
                self.composer.write("\n".join(filter(None, (draft, self.composer.text))))
        self.redraw_soon()

    async def _run(self, name: str, argument: str = "") -> None:
        if not self.state.can(needs := COMMANDS[name].needs):
            role = self.state.user.role
            raise PermissionDeniedError(f"The role {role} may not use /{name}: it lacks {needs}.")
        if argument and not COMMANDS[name].takes:
            raise UsageError(f"Nothing can follow /{name}.")
        action = actions.named(name)
        await (action(self.view, argument) if argument else action(self.view))
        self.redraw_soon()

    async def _ask_typed(self, request: ChatRequest) -> None:
        """Ask with the attachments. A query leaves them for the next question."""
        files = {} if request.tool else self.state.attachments
        await self.view.ask(replace(request, attachments={**files}))
        files.clear()
