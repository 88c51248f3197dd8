"""Defines `seizu ask`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seizu_cli.commands.shared import options
from seizu_cli.commands.shared.following import exit_code, follow, reader_for
from seizu_cli.commands.shared.options import argument, option, switch
from seizu_cli.commands.shared.runtime import with_client, with_graph
from seizu_cli.terminal import exits
from seizu_cli.terminal.attachments import read_attachments
from seizu_cli.terminal.failures import as_seizu_error
from seizu_cli.terminal.output import complain, reserve_stdout, results
from seizu_cli.terminal.piped import has_pipe, read_piped
from seizu_core.util.errors import BlockedError, UsageError

if TYPE_CHECKING:
    from seizu_core.client.front_end import FrontEndClient
    from seizu_core.types.turn_result import Outcome

JOBS = 16  # Limit (batches): By default {} questions are asked at once, and the others wait.
MAX_JOBS = 64  # Limit (batches): `--jobs` can raise that number to {}.


def ask(
    question: Annotated[
        list[str] | None, argument("QUESTION", "Left out or -, it is read from standard input.")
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
    no_vaults: options.NoVaults = False,
    attach: Annotated[
        list[Path] | None, option("FILE", "Give the model a file. With one --vault, it is kept.")
    ] = None,
    batch: Annotated[
        Path | None, option("FILE", "Answer each question in this file, under one budget.")
    ] = None,
    jobs: Annotated[
        int | None,
        option("N", f"Questions of a batch at once. Default: {JOBS}.", min=1, max=MAX_JOBS),
    ] = None,
    restart: Annotated[
        bool, switch("--restart", "Do not go on with a batch that was interrupted.")
    ] = False,
    stdin: Annotated[
        bool | None,
        typer.Option(help="Wait for context on standard input however long it takes, or skip it."),
    ] = None,
    yes: Annotated[
        bool, switch("--yes", "Let the agent make changes without asking.", "-y")
    ] = False,
    role: options.Role = None,
    as_json: Annotated[
        bool, options.json_flag("--json", "Print the result as one object.")
    ] = False,
    as_stream: options.StreamJson = False,
) -> None:
    """Answer a question from the graph, with its evidence.

    Text that is piped in becomes context for the question.
    """

    async def answer(client: FrontEndClient) -> int:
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
            vault_ids=vault_ids,
            attachments=read_attachments(attach or ()),
        )
        return exit_code(await follow(client, turn, as_json, as_stream))

    def answer_batch(path: Path) -> int:
        from seizu_cli.commands.ask_batch import is_standard_input, read_batch, run_batch
        from seizu_cli.render.batch import BatchReader
        from seizu_core.client.batches.opening import BatchRequest
        from seizu_core.settings import load_settings
        from seizu_core.types.turn_requests import Question, Selection, attached

        source, questions = read_batch(path)
        like = Question(
            text="",
            context="" if is_standard_input(path) else _context(stdin),
            graph=target,
            selection=Selection(model, profile, effort),
            bypass=yes,
            budget_usd=cap,
            vault_ids=vault_ids,
            attachments=attached(read_attachments(attach or ())),
        )
        request = BatchRequest(
            source,
            questions,
            like,
            jobs or JOBS,
            reuse="never" if restart else "always" if continue_ else "if_interrupted",
        )
        settings, reader = load_settings(seizu_role=role), BatchReader(as_json, as_stream)
        return with_client(lambda c: run_batch(c, settings, request, reader), seizu_role=role)

    if not results().isatty():
        reserve_stdout()  # A package of tools may print.
    try:
        options.refuse_together("--json", as_json, "--stream-json", as_stream)
        options.refuse_together("-c", continue_, "--session", session is not None)
        vault_ids = options.chosen_vaults(vaults, no_vaults)
        options.refuse_together("--batch", bool(batch), "a question", bool(question))
        options.refuse_together("--batch", bool(batch), "--session", session is not None)
        options.refuse_together("-c", continue_, "--restart", restart)
        if (jobs or restart) and not batch:
            raise UsageError("--jobs and --restart are for a batch.", hint="Add --batch FILE.")
        target, cap = options.chosen_graph(demo, graph), options.parsed_dollars(budget)
        role = options.named("--role", role)
        if batch:
            code = answer_batch(batch)
        else:
            text, context = _question_and_context(" ".join(question or ()), stdin)
            # A session has a graph of its own, which is not known yet.
            run = with_client if continue_ or session is not None else partial(with_graph, target)
            code = run(answer, chat_run_cost_budget_usd=cap, seizu_role=role)
    except Exception as error:
        if isinstance(error, BrokenPipeError) or not (as_json or as_stream):
            raise
        raise typer.Exit(_report_as_json(error, as_stream)) from None
    raise typer.Exit(code)


def _question_and_context(typed: str, stdin: bool | None) -> tuple[str, str]:
    if typed == "-" or (not typed and stdin is not False and has_pipe()):
        return read_piped(patient=typed == "-" or bool(stdin)), ""
    return typed, _context(stdin)


def _context(stdin: bool | None) -> str:
    return read_piped(patient=bool(stdin)) if stdin or (stdin is None and has_pipe()) else ""


def _report_as_json(error: Exception, as_stream: bool) -> int:
    """Print an error as a turn's result, for a script that wants JSON. Return its exit code."""
    from seizu_core.types.events import DoneEvent
    from seizu_core.types.results import Remark
    from seizu_core.types.turn_result import TurnResult

    explained = as_seizu_error(error)
    errors = [Remark(code=explained.code, message=str(explained))]
    outcome: Outcome = "blocked" if isinstance(explained, BlockedError) else "failure"
    reader_for(True, as_stream).read(DoneEvent(result=TurnResult(outcome=outcome, errors=errors)))
    complain(explained.message, explained.hint)
    return exits.exit_code_for(explained)
