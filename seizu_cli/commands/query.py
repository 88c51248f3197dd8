"""Defines `seizu query`."""

from typing import Annotated

from seizu_cli.commands.shared import options
from seizu_cli.commands.shared.options import argument, switch
from seizu_cli.commands.shared.runtime import with_graph
from seizu_cli.render.rows import print_result, print_warnings
from seizu_cli.terminal.output import Format, note, say, say_json
from seizu_cli.terminal.params import parsed_params
from seizu_cli.terminal.piped import read_piped
from seizu_core.util.text import valid_unicode


def query(
    cypher: Annotated[str, argument("CYPHER", "A read, or - for standard input.")],
    demo: options.Demo = False,
    graph: options.GraphName = None,
    param: options.Params = None,
    check: Annotated[
        bool, switch("--check", "Print its plan and warnings, and do not run it.")
    ] = False,
    limit: options.Limit = 1000,
    format_: options.RowFormat = None,
    as_json: options.Json = False,
) -> None:
    """Run one read-only Cypher query."""
    from seizu_core.types.results import QueryResult

    text = valid_unicode(read_piped(patient=True) if cypher == "-" else cypher)
    target, params = options.chosen_graph(demo, graph), parsed_params(param)
    format_ = Format.JSON if as_json else format_
    if not check:
        print_result(
            with_graph(target, lambda c: c.query(text, params, graph=target, limit=limit)), format_
        )
        return
    checked = with_graph(target, lambda client: client.check_query(text, params, graph=target))
    if format_ is Format.JSON:
        say_json(QueryResult(warnings=checked.warnings).model_dump() | {"plan": checked.plan.text})
        return
    say(checked.plan.text)
    print_warnings(checked.warnings)
    note("The query is a valid read. It was not run.")
