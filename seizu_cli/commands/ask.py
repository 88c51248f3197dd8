"""seizu ask"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seizu_cli import exits, options
from seizu_cli.attaching import read_attachments
from seizu_cli.following import exit_code, follow, reader_for
from seizu_cli.groups import as_seizu_error
from seizu_cli.output import complain
from seizu_cli.piped import has_pipe, read_piped
from seizu_cli.runtime import with_client
from seizu_core.errors import BlockedError

if TYPE_CHECKING:
    from seizu_core.results import Outcome, TurnResult
    from seizu_core.turns.front_end import FrontEndClient


def ask(
    question: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUESTION", help="Left out or -, it is read from standard input."),
    ] = None,
    demo: options.Demo = False,
    graph: options.GraphName = None,
    model: options.ModelName = None,
    profile: options.ProfileName = None,
    effort: options.Effort = None,
    budget: options.Budget = None,
    continue_: options.Continue = False,
    session: options.Session = None,
    vaults: options.Vaults = None,
    no_vaults: Annotated[bool, typer.Option("--no-vaults", help="Use no documents.")] = False,
    attach: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Give the model a file. With one --vault, it is kept."),
    ] = None,
    stdin: Annotated[
        bool | None,
        typer.Option(help="Wait for context on standard input however long it takes, or skip it."),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Let the agent make changes without asking.")
    ] = False,
    role: options.Role = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the result as one object.")
    ] = False,
    as_stream: options.StreamJson = False,
) -> None:
    """Answer a question from the graph, with its evidence.

    Text that is piped in becomes context for the question.
    """

    async def answer(client: FrontEndClient) -> TurnResult:
        resumed = await client.session(session) if continue_ or session is not None else None
        turn = client.ask(
            text,
            graph=target,
            session_id=resumed.id if resumed else None,
            model=model,
            profile=profile,
            effort=effort,
            context=context,
            bypass_confirmations=yes,
            vault_ids=[] if no_vaults else vaults,
            attachments=read_attachments(attach or ()),
        )
        return await follow(client, turn, as_json, as_stream)

    try:
        options.refuse_together("--json", as_json, "--stream-json", as_stream)
        options.refuse_together("-c", continue_, "--session", session is not None)
        options.refuse_together("--vault", bool(vaults), "--no-vaults", no_vaults)
        target = options.chosen_graph(demo, graph)
        cap = options.parsed_dollars(budget)
        text, context = _question_and_context(" ".join(question or ()), stdin)
        result = with_client(
            answer, chat_run_cost_budget_usd=cap, seizu_role=options.named("--role", role)
        )
    except Exception as error:
        if isinstance(error, BrokenPipeError) or not (as_json or as_stream):
            raise
        raise typer.Exit(_report_as_json(error, as_stream)) from None
    raise typer.Exit(exit_code(result))


def _question_and_context(argument: str, stdin: bool | None) -> tuple[str, str]:
    if argument == "-" or (not argument and stdin is not False and has_pipe()):
        return read_piped(patient=argument == "-" or bool(stdin)), ""
    if stdin or (stdin is None and has_pipe()):
        return argument, read_piped(patient=bool(stdin))
    return argument, ""


def _report_as_json(error: Exception, as_stream: bool) -> int:
    """A script that asked for JSON gets it even when no turn began."""
    from seizu_core.events import DoneEvent
    from seizu_core.results import Remark, TurnResult

    explained = as_seizu_error(error)
    errors = [Remark(code=explained.code, message=str(explained))]
    outcome: Outcome = "blocked" if isinstance(explained, BlockedError) else "failure"
    reader_for(True, as_stream).read(DoneEvent(result=TurnResult(outcome=outcome, errors=errors)))
    complain(explained.message, explained.hint)
    return exits.exit_code_for(explained)
