"""Knows what can follow a slash: commands, skills and saved queries."""

from typing import Any

from msgspec import Struct

from seizu_cli.tui.commands import ALIASES, COMMANDS, AppCommand
from seizu_cli.tui.state.context import ClientContext
from seizu_cli.tui.state.requests import (
    ChatRequest,
    cypher_request,
    finding_request,
    saved_query_request,
)
from seizu_core.client import tools
from seizu_core.client.display.graphs import SavedQuery
from seizu_core.util.errors import UsageError
from seizu_core.util.text import closest, did_you_mean


class Completion(Struct, frozen=True):
    text: str
    label: str = ""
    note: str = ""
    is_whole: bool = False
    """This is True if it needs nothing more, so that Enter sends it."""
    costs: bool = False
    """This is True if it calls a model. Enter then sends it only once it is typed in full."""


class SlashCommands:
    def __init__(self, context: ClientContext) -> None:
        self._context = context
        self.saved: dict[str, SavedQuery] = {}
        self._skills: dict[str, dict[str, Any]] = {}

    async def refresh(self) -> None:
        context = self._context
        if context.can("tools:read"):
            self.saved = {query.id: query for query in await context.client.saved_queries()}
        if context.can("skills:read") and context.can("plugins:read"):
            listed = (await context.client.run(tools.plugins.list_skills()))["skills"]
            self._skills = {}
            for skill in (s for s in listed if s["enabled"] and not s["missing_tools"]):
                is_taken = any(
                    skill["name"] in names for names in (COMMANDS, ALIASES, self._skills)
                )
                self._skills[skill["id"] if is_taken else skill["name"]] = skill

    def allowed(self) -> list[AppCommand]:
        return [command for command in COMMANDS.values() if self._context.can(command.needs)]

    def completions(self) -> list[Completion]:
        skills = self._skills if self._context.has_model else {}
        return [
            *(_slash(c.name, c.takes, c.help, c.is_whole) for c in self.allowed()),
            *(_slash(name, "", f"Skill: {s['description']}", False) for name, s in skills.items()),
            *(
                _slash(q.id, "", q.description, not any(p.required for p in q.parameters))
                for q in self.saved.values()
            ),
            *(_slash(alias, "", COMMANDS[name].help, True) for alias, name in ALIASES.items()),
        ]

    def request(self, name: str, rest: str) -> ChatRequest:
        """Return the request for `/name rest`, which is a skill, a saved query or `/cypher`."""
        if name == "cypher":
            return cypher_request(rest)
        if name == "findings":  # A chat about a finding began so, and is retried.
            return finding_request(rest)
        if name in self.saved:
            return saved_query_request(self.saved[name], rest)
        if name in self._skills and self._context.has_model:
            return ChatRequest(f"Use the skill {self._skills[name]['id']}. {rest}".strip())
        if name in self._skills:
            raise UsageError("A skill needs a model.", hint="/setup adds one.")
        near = closest(f"/{name}", (each.text.strip() for each in self.completions()), limit=2)
        hint = did_you_mean(near) or "To send it as a question, start with a space."
        raise UsageError(f"There is no command /{name[:60]}.", hint=hint)


def _slash(name: str, takes: str, note: str, is_whole: bool) -> Completion:
    return Completion(
        f"/{name} ", f"/{name} {takes}".strip(), note, is_whole, name in ("retry", "continue")
    )
