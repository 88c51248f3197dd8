"""The one list behind the slash menu, the palette, the keys and their help."""

from typing import NamedTuple


class Command(NamedTuple):
    """`home/actions/` says what each does."""

    name: str
    help: str
    key: str = ""
    takes: str = ""
    """Its argument, in brackets if it is optional."""
    needs: str = ""
    """The permission without which it is not offered."""

    @property
    def is_whole(self) -> bool:
        return self.takes[:1] in ("", "[")


COMMANDS = {
    command.name: command
    for command in (
        Command("new", "Start a new session", "ctrl+n"),
        Command("sessions", "Search, open, rename or delete sessions", "ctrl+s"),
        Command("evidence", "Show the rows behind the latest answer", "ctrl+o", "[E1]"),
        Command(
            "cypher", "Run a query, whose rows the agent can use", "", "QUERY", "query:execute"
        ),
        Command("rerun", "Read the rows of some evidence afresh", takes="ID"),
        Command("thinking", "Open or close the thinking panes", "ctrl+t"),
        Command("copy", "Copy the latest answer"),
        Command("continue", "Continue a response that was cut off"),
        Command("retry", "Ask the latest question again"),
        Command("edit", "Edit the latest question, in a fork of the session"),
        Command("history", "Search earlier questions", "ctrl+r"),
        Command("editor", "Write the draft in $EDITOR", "ctrl+g"),
        Command("approvals", "Review the changes that wait for you", "ctrl+y"),
        Command("inputs", "Answer what an external server asks"),
        Command("bypass", "Let the agent change things unasked", needs="chat:bypass_permissions"),
        Command("model", "Choose the profile and the effort", "ctrl+l"),
        Command("compact", "Condense earlier turns for the model"),
        Command("rename", "Rename this session", takes="[TITLE]"),
        Command("graph", "Start a session on another graph", takes="[NAME]"),
        Command("schema", "Browse labels and relationships", needs="query:execute"),
        Command("vaults", "Choose the vaults that questions may use", needs="vaults:read"),
        Command("documents", "Browse and search the documents", "", "[WORDS]", "vaults:read"),
        Command("trash", "Restore a document that was forgotten", needs="vaults:write"),
        Command("attach", "Send a file with the next question", takes="FILE"),
        Command("detach", "Remove an attached file"),
        Command("files", "Read and save the sandbox's files"),
        Command("reports", "Run and read reports", needs="reports:read"),
        Command("profiles", "Show the profiles and their history"),
        Command("setup", "Set up a model and a graph"),
        Command("theme", "Switch between dark and light"),
        Command("palette", "List every command", "ctrl+p"),
        Command("help", "Show the keys", "f1"),
        Command("exit", "Leave Seizu"),
    )
}
ALIASES = {"resume": "sessions", "effort": "model", "quit": "exit", "clear": "new"}
