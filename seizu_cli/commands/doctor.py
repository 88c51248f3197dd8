"""seizu doctor"""

from typing import Annotated

import typer

from seizu_cli import exits, options
from seizu_cli.output import say, say_json

_MARKS = {"ok": "✓", "note": "!", "problem": "✗"}


def doctor(
    demo: options.Demo = False,
    graph: options.GraphName = None,
    call_model: Annotated[
        bool, typer.Option("--call-model", help="Also send the model one tiny, paid request.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Check the settings, the store, the model and the graph, and say how to fix them."""
    import asyncio

    from seizu_core.health import examine

    findings = asyncio.run(examine(options.chosen_graph(demo, graph), call_model))
    if as_json:
        say_json([finding.model_dump() for finding in findings])
    else:
        for finding in findings:
            say(f"{_MARKS[finding.status]} {finding.id:<9}{finding.message}")
            if finding.fix:
                say(f"{'':11}→ {finding.fix}")
    raise typer.Exit(exits.FAILURE if any(f.status == "problem" for f in findings) else 0)
