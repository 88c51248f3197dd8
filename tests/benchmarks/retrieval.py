"""How often search finds the passage that answers: by keyword, by meaning, and fused."""

import asyncio
import shutil
import tempfile
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import yaml

from seizu_core import load_settings
from seizu_core.turns.local_scope import LocalScope
from seizu_core.turns.workspace import Workspace
from seizu_core.vaults.embedding_costs import CommandAccount
from seizu_core.vaults.search import Searcher
from seizu_core.vaults.vaults import effective_vaults
from tests.benchmarks import CACHE
from tests.support.services import new_database, running_postgres

MODES = ("keyword", "meaning", "hybrid")
KINDS = ("paraphrase", "identifier")
TOP = 5


def run() -> bool:
    queries = yaml.safe_load(Path(__file__).with_name("retrieval_queries.yaml").read_text("utf-8"))
    print(f"Recall at {TOP} on the demo's vault, for model-labelled queries")
    is_met = asyncio.run(measured("SQLite", queries["queries"]))
    if shutil.which("initdb"):
        with ExitStack() as stack:
            url = stack.enter_context(new_database(stack.enter_context(running_postgres()).url))
            is_met &= asyncio.run(
                measured("PostgreSQL", queries["queries"], seizu_database_url=url)
            )
    print("Target: hybrid finds at least as many as either half.")
    return is_met


@asynccontextmanager
async def workspace_with_model(**settings):
    """In a new home, whose download of the embedding model is kept between runs."""
    with tempfile.TemporaryDirectory() as home:
        (CACHE / "models").mkdir(parents=True, exist_ok=True)
        (Path(home) / "cache").mkdir()
        (Path(home) / "cache" / "models").symlink_to(CACHE / "models")
        workspace = Workspace(load_settings(seizu_home=home, **settings))
        try:
            await workspace.semantic_index.catch_up([], 0, payer_of(workspace), fetch=True)
            yield workspace
        finally:
            await workspace.close()


def payer_of(workspace):
    return CommandAccount(workspace.database, workspace.settings, "local")


def searcher_of(workspace, vault):
    vaults = effective_vaults(workspace.database, LocalScope(workspace).actor(), [vault])
    return Searcher(workspace.database, workspace.semantic_index, vaults, payer_of(workspace))


async def measured(title, queries, **settings):
    async with workspace_with_model(**settings) as workspace:
        searcher, totals = searcher_of(workspace, "demo"), {}
        await workspace.semantic_index.catch_up(["demo"], 10_000, payer_of(workspace), fetch=False)
        documents = searcher.documents.listed(searcher.scope, 1000)
        ids = {document.name: document.id for document in documents}
        print(f"{title}: {sum(document.passages for document in documents)} passages")
        for mode in MODES:
            found = {kind: [] for kind in KINDS}
            for query in queries:
                passages = [hit.passage for hit in await searcher.search(query["query"], TOP, mode)]
                own = (each.text for each in passages if each.document_id == ids[query["document"]])
                found[query["kind"]].append(any(holds(text, query["holds"]) for text in own))
            totals[mode] = sum(map(sum, found.values()))
            parts = ", ".join(f"{kind} {sum(hits)} of {len(hits)}" for kind, hits in found.items())
            print(f"  {mode:8}{totals[mode] / len(queries):6.1%}  {parts}")
        assert not [warning for warning in searcher.warnings if warning.code == "keyword_only"]
    return totals["hybrid"] >= max(totals.values())


def holds(text, phrase):
    return " ".join(phrase.split()) in " ".join(text.split())
