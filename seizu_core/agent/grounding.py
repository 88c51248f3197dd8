"""Holds what a model wrote against what its tools returned."""

from collections.abc import Iterable, Iterator
from typing import Any

from seizu_core.evidence.identifiers import unsupported_identifiers
from seizu_core.graph.checks.emptiness import says_none
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.messages import AssistantMessage, Message, ToolMessage, UserMessage
from seizu_core.results import Evidence
from seizu_core.text import compact_json
from seizu_core.tools.toolbox import ANSWERING_GROUPS, GROUPS, group_of, tools_of


def unheld(
    text: str,
    said: list[Message],
    worked: list[Message],
    found: list[Evidence],
    schema: GraphSchema,
) -> list[str]:
    """The identifiers that neither the rows nor the user's words in `said` hold."""
    return unsupported_identifiers(text, _facts(said, found), _words([*said, *worked], schema))


def left_undone(messages: list[Message]) -> list[ToolMessage]:
    """A model may report these calls as done. Only a later reply's call can be a second try."""
    calls = {c.id: c for m in messages if isinstance(m, AssistantMessage) for c in m.tool_calls}

    def aim(message: ToolMessage) -> object:
        """Seizu cannot tell whether another task, or another's tool, was meant as a second try."""
        is_own = group_of(message.tool) in GROUPS and message.tool != "sandbox__delegate"
        return message.tool, is_own or calls[message.call_id].shown_arguments()

    earlier: list[ToolMessage] = []
    current: list[ToolMessage] = []
    for message in messages:
        if isinstance(message, AssistantMessage):
            earlier, current = [*earlier, *current], []
        elif isinstance(message, ToolMessage) and not message.is_error:
            earlier = [failed for failed in earlier if aim(failed) != aim(message)]
        elif isinstance(message, ToolMessage) and message.left_undone:
            current.append(message)
    return [*earlier, *current]


def _facts(messages: list[Message], found: list[Evidence]) -> Iterator[Any]:
    for message in messages:
        if isinstance(message, UserMessage):
            yield [message.text, message.piped]
    for evidence in found:
        yield [evidence.rows, [warning.suggestions for warning in evidence.warnings]]
        if group_of(evidence.tool) != "graph":
            yield evidence.detail
        # A value that a query matched on is shown by its rows. One that matched nothing is not.
        if evidence.query and not says_none(evidence.query, evidence.rows):
            yield [evidence.query, evidence.params]


def _words(messages: list[Message], schema: GraphSchema) -> Iterable[str]:
    """Names that the model did not make up, though no row holds them."""
    profiles = {**schema.labels, **schema.relationship_types}
    yield from {
        *(name for group in ANSWERING_GROUPS for name in tools_of(group)),
        *profiles,
        *(key for p in profiles.values() for key in p.properties),
    }
    yield from ("true", "false", "null")
    for message in messages:
        if isinstance(message, UserMessage):
            yield message.briefing
        elif isinstance(message, ToolMessage):
            yield message.content.replace("\\n", " ")
        elif isinstance(message, AssistantMessage):
            yield compact_json([[call.name, call.arguments] for call in message.tool_calls])
