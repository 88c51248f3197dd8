"""A one-query `seizu ask` beside other programs that ask the same provider."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from statistics import median

import psutil

from seizu_core.demo import generate
from tests.benchmarks._peers import environment
from tests.support.asking import (
    KEY,
    PUBLIC,
    PUBLIC_ROWS,
    SHOWN_ROWS,
    model_settings,
    querying,
    results_of,
)
from tests.support.cartography import export_file
from tests.support.command import SEIZU
from tests.support.fake_provider import FakeProvider, Reply, Request
from tests.support.neo4j_fixtures import Neo4j
from tests.support.neo4j_server import MissingProgram, running_neo4j

LLM_VERSION = "0.36"
LANGCHAIN = ("langchain-neo4j==0.11.0", "langchain-openai==1.7.4")
PYDANTIC_AI = "pydantic-ai-slim[openai]==2.68.0"
SCRIPTS = Path(__file__).parent / "_peer_scripts"
TIMED_RUNS = 21
SLOW_TIMED_RUNS = 5
MEMORY_RUNS = 2
MOST_OF_LLM = 0.6
MOST_MIB = 200
FORMATS = {
    "openai": ("chat", "local-model"),
    "responses": ("Responses", "openai/gpt-6.2-sol"),
    "anthropic": ("Messages", "anthropic/claude-sonnet-5-5"),
}
QUESTION = "Which buckets are public?"
ANSWER = "Three buckets are public [E1]."
SYNCED_QUESTION = "Which AWS accounts are there?"
SYNCED_QUERY = "MATCH (a:AWSAccount) RETURN a.id AS id ORDER BY id"
SYNCED_ANSWER = "These are the accounts [E1]."
# What Seizu sets too. Without it the script would fetch a price list as it starts.
OFFLINE_LITELLM = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_OFFLINE_MODE": "True",
    "LITELLM_MODE": "PRODUCTION",
}


@dataclass
class Contender:
    name: str
    command: list[str]
    environment: dict[str, str]
    requests: int
    answer: str = ANSWER
    seconds: list[float] = field(default_factory=list)
    mib: list[float] = field(default_factory=list)


def run() -> bool:
    with tempfile.TemporaryDirectory() as folder, FakeProvider(api_key=KEY) as provider:
        provider.always(scripted_reply)
        llm = _llm(provider, Path(folder, "llm"))
        direct = [*_in_each_format(provider, folder)]
        _compare("One prompt", [llm, *direct], provider, TIMED_RUNS)
        through = seizu_contender("seizu, LiteLLM", provider, "litellm", folder)
        beside = [replace(llm, seconds=[], mib=[]), _bare_litellm(provider), through]
        _compare("Through LiteLLM", beside, provider, SLOW_TIMED_RUNS)
        try:
            with _demo_in_neo4j(Path(folder, "neo4j")) as login:
                _compare("On Neo4j", _agents(provider, folder, login), provider, SLOW_TIMED_RUNS)
        except MissingProgram as missing:
            print(f"\nNot measured on Neo4j. {missing}")
    print(f"\nTarget: each direct format at most {MOST_OF_LLM} × llm, and under {MOST_MIB} MiB.")
    return all(_ratio(each, llm) <= MOST_OF_LLM and max(each.mib) < MOST_MIB for each in direct)


def _ratio(contender: Contender, peer: Contender) -> float:
    """Compare round by round, since a shared machine's speed changes between rounds."""
    return median(own / other for own, other in zip(contender.seconds, peer.seconds, strict=True))


def _in_each_format(provider: FakeProvider, folder: str) -> Iterator[Contender]:
    """On the demo, and on a graph that Cartography wrote."""
    file = os.environ.get("SEIZU_TEST_GRAPH_FILE") or export_file("messy")
    importing = [SEIZU, "graph", "import", file, "--name", "synced"]
    subprocess.run(importing, env={"SEIZU_HOME": folder}, check=True, capture_output=True)
    for wire, (title, model) in FORMATS.items():
        demo = seizu_contender(f"seizu, {title}, demo", provider, wire, folder)
        demo.environment["CHAT_LLM_MODEL"] = model
        yield demo
        command = [SEIZU, "ask", "--graph", "synced", SYNCED_QUESTION]
        name = f"seizu, {title}, synced"
        yield Contender(name, command, demo.environment, requests=2, answer=SYNCED_ANSWER)


def _compare(title: str, contenders: list[Contender], provider: FakeProvider, runs: int) -> None:
    """Print a table of each one's time, as a share of the first one's, and its memory."""
    for contender in contenders:  # Builds the demo graph and caches, and writes the bytecode.
        run_once(contender, provider)
    for contender in contenders * runs:
        contender.seconds.append(run_once(contender, provider)[0])
    # Apart from the timed runs, since sampling takes a core.
    for contender in contenders * MEMORY_RUNS:
        contender.mib.append(run_once(contender, provider, watch_memory=True)[1])
    print(f"\n{title:28}{'median s':>9}{'min':>7}{'max':>7}{'ratio':>7}{'peak MiB':>10}")
    for each in contenders:
        middle = median(each.seconds)
        print(
            f"{each.name:28}{middle:9.2f}{min(each.seconds):7.2f}{max(each.seconds):7.2f}"
            f"{_ratio(each, contenders[0]):7.2f}{max(each.mib):10.0f}"
        )


def scripted_reply(request: Request) -> Reply:
    """A contender that can query gets the answer only once it has sent the right rows."""
    if request.user_texts[0].endswith(SYNCED_QUESTION):
        if not request.tool_results:
            return querying(SYNCED_QUERY)
        assert results_of(request)[0]["rows"], request.tool_results
        return Reply(SYNCED_ANSWER)
    if request.tool_names and not request.tool_results:
        return querying(PUBLIC)
    prompt = "\n".join(request.user_texts)
    if request.tool_names:
        # Only Seizu numbers its rows.
        assert results_of(request)[0]["rows"] in (SHOWN_ROWS, PUBLIC_ROWS), request.tool_results
    elif "Generate Cypher statement" in prompt:  # The chain has no tools, but two prompts.
        return Reply(PUBLIC)
    elif prompt != QUESTION:
        assert str([{"name": name} for (name,) in PUBLIC_ROWS]) in prompt, prompt
    return Reply(ANSWER)


def seizu_contender(name: str, provider: FakeProvider, wire: str, folder: str) -> Contender:
    settings = {key.upper(): value for key, value in model_settings(provider, wire).items()}
    command = [SEIZU, "ask", "--demo", QUESTION]
    return Contender(name, command, settings | {"SEIZU_HOME": folder}, requests=2)


def _llm(provider: FakeProvider, folder: Path) -> Contender:
    folder.mkdir()
    model = {"model_id": "fake", "model_name": "local-model", "api_key_name": "fake"}
    models = [model | {"api_base": f"{provider.url}/v1"}]
    (folder / "extra-openai-models.yaml").write_text(json.dumps(models))
    (folder / "keys.json").write_text(json.dumps({"fake": KEY}))
    programs = environment("llm", f"llm=={LLM_VERSION}")
    command = [str(programs / "llm"), "--model", "fake", QUESTION]
    return Contender(f"llm {LLM_VERSION}", command, {"LLM_USER_PATH": str(folder)}, requests=1)


def _bare_litellm(provider: FakeProvider) -> Contender:
    """The LiteLLM that Seizu has, and the same SDK beneath it."""
    pins = [f"{name}=={version(name)}" for name in ("litellm", "openai", "pydantic")]
    command = _script("bare_litellm", *pins)
    rows = {"RESULT": json.dumps({"rows": PUBLIC_ROWS})}
    settings = _model(provider, "litellm") | OFFLINE_LITELLM | rows
    return Contender(f"script on LiteLLM {version('litellm')}", command, settings, requests=2)


def _agents(provider: FakeProvider, folder: str, login: dict[str, str]) -> list[Contender]:
    settings, driver = _model(provider, "openai") | login, f"neo4j=={version('neo4j')}"
    chain = _script("langchain_chain", *LANGCHAIN, driver)
    agent = _script("pydantic_ai_agent", PYDANTIC_AI, driver)
    seizu = seizu_contender("seizu, direct adapter", provider, "openai", folder)
    return [
        Contender(LANGCHAIN[0].replace("==", " "), chain, settings, requests=2),
        Contender(f"pydantic-ai {PYDANTIC_AI.partition('==')[2]}", agent, settings, requests=2),
        Contender(seizu.name, [SEIZU, "ask", QUESTION], seizu.environment | login, requests=2),
    ]


def _script(name: str, *requirements: str) -> list[str]:
    python = environment(name, *requirements) / "python"
    return [str(python), str(SCRIPTS / f"{name}.py"), QUESTION]


def _model(provider: FakeProvider, wire: str) -> dict[str, str]:
    settings = model_settings(provider, wire)
    return {name.removeprefix("chat_llm_").upper(): value for name, value in settings.items()}


@contextmanager
def _demo_in_neo4j(folder: Path) -> Iterator[dict[str, str]]:
    with running_neo4j(folder) as server:
        neo4j = Neo4j(server.uri, server.user, server.password)
        with neo4j.driver:
            neo4j.hold(generate())
        yield {
            "NEO4J_URI": server.uri,
            "NEO4J_USERNAME": server.user,
            "NEO4J_PASSWORD": server.password,
        }


def run_once(
    contender: Contender, provider: FakeProvider, *, watch_memory: bool = False
) -> tuple[float, float]:
    """Seconds and peak MiB of one run, which must give the right answer."""
    # None of the user's settings, keys or proxies.
    inherited = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    provider.requests.clear()
    started = time.perf_counter()
    with psutil.Popen(
        contender.command,
        env=inherited | contender.environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        mib = _peak_mib(process) if watch_memory else 0
        out, err = process.communicate()
    seconds = time.perf_counter() - started
    outcome = (process.returncode, out.strip(), len(provider.requests))
    if outcome != (0, contender.answer, contender.requests):
        raise RuntimeError(f"{contender.name} did not answer as scripted: {outcome}\n{err}")
    return seconds, mib


def _peak_mib(process: psutil.Popen) -> float:
    """The most that the process and its children held at once. Shared pages count for each."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            # Until it execs, a child reports its parent's memory as its own.
            distinct = {tuple(member.cmdline()): member for member in family}.values()
            peak = max(peak, sum(member.memory_info().rss for member in distinct))
        time.sleep(0.002)
    return peak / 2**20
