"""seizu reports, tools and plugins."""

import signal

import pytest
import yaml

from seizu_core.plugins.packages.sources import zipped
from tests.support.acting import COUNT, plugin_files, skill_md
from tests.support.fake_provider import Call, Reply
from tests.support.waiting import wait_until

OLD_KEYS = "MATCH (k:AccountAccessKey) WHERE k.status = $status RETURN k.accesskeyid LIMIT $most"
PACKAGE = '''
import asyncio
from pathlib import Path
from seizu_core import tool

@tool(effect="read", permission="tools:call")
async def search(text: str, limit: int = 5) -> list:
    """Find Jira tickets."""
    return [{"key": "SEC-1", "about": text, "limit": limit, "password": "hunter22"}]

@tool(effect="change", permission="reports:write")
def file_ticket(title: str) -> str:
    """File a Jira ticket."""
    with Path("tickets").open("a") as file:
        file.write(title)
    return "SEC-2"

@tool(effect="read", permission="tools:call")
def crash() -> None:
    """Fail."""
    raise RuntimeError("Jira is down")

@tool(effect="change", permission="reports:write")
async def hang() -> None:
    """Wait."""
    Path("hanging").touch()
    await asyncio.Event().wait()

def wipe() -> None:
    """Delete every Jira ticket."""
    Path("wiped").touch()

TOOLS = [search, file_ticket, crash, hang, wipe]
'''


def test_with_no_model_a_conversation_becomes_a_report(seizu, tmp_path):
    seizu("ask", "--demo", "Which S3 buckets are public?")
    paused = seizu("ask", "-c", "--json", "Make this a report called Buckets.")
    assert (paused.code, seizu("reports", "--json").json) == (4, [])
    assert seizu("confirmations", "approve", paused.json["confirmations"][0]["id"]).code == 0
    assert "larkspur-db-backups" in seizu("reports", "show", "buckets", "--demo").out
    assert seizu("reports", "export", "buckets", "--demo", "-o", "r.html").code == 0
    assert "larkspur-db-backups" in (tmp_path / "r.html").read_text()
    assert seizu("reports", "create", "--json").json["name"] == "Which S3 buckets are public?"


def test_a_plain_question_becomes_a_report_with_the_same_rows(seizu):
    asked = seizu("ask", "--demo", "--json", "Which buckets are public in staging?").json
    assert seizu("ask", "-c", "--yes", "Make this a report called R").code == 0
    (panel,) = seizu("reports", "show", "R", "--demo", "--json").json["rows"][0]["panels"]
    assert panel["result"]["rows"] == asked["evidence"][0]["rows"] != []


def test_a_report_named_by_its_question_gets_no_second_stop(seizu):
    seizu("ask", "--demo", "Which S3 buckets are public?")
    made = seizu("ask", "-c", "--yes", "Make this a report")
    said = made.out + made.err + seizu("sessions", "show").out
    assert "private report Which S3 buckets are public?\n" in said
    assert "?." not in said


def test_a_report_goes_through_git_unchanged_and_keeps_its_versions(seizu, tmp_path):
    file = tmp_path / "reports" / "overview.yaml"
    file.parent.mkdir()
    seizu("reports", "clone", "security-overview", "Ours")
    seizu("reports", "export", "Ours", "-o", file)
    assert [each["changed"] for each in seizu("reports", "import", "reports", "--json").json] == [
        False
    ]
    wrong = {"type": "count", "cypher": "MATCH (b:S3Buckets) RETURN count(b)"}
    file.write_text(yaml.dump({"name": "Ours", "rows": [{"panels": [wrong]}]}))
    assert "S3Buckets" in seizu("reports", "import", file, "--dry-run").out
    assert seizu("reports", "--json").json[0]["version"] == 1
    assert "S3Bucket" in seizu("reports", "import", file, "--demo").err
    seizu("reports", "publish", "Ours")
    seizu("reports", "dashboard", "Ours")
    shown = seizu("reports", "show", "--demo", "--role", "viewer")
    assert (shown.code, "No answer" in shown.out) == (3, True)
    assert seizu("reports", "show", file, "--demo", "--role", "viewer").code == 4
    assert seizu("reports", "restore", "Ours", 1, "--json").json["version"] == 3
    view = seizu("reports", "show", "--demo", "--json")
    assert (view.code, view.json["name"]) == (0, "Ours")


def test_one_bad_file_stops_the_whole_import(seizu, tmp_path):
    (tmp_path / "a.yaml").write_text("name: A\n")
    (tmp_path / "b.yaml").write_text("name: B\nrows:\n  - panels: [{type: chart}]\n")
    ran = seizu("reports", "import", "a.yaml", "b.yaml")
    assert (ran.code, "b.yaml:3" in ran.err, seizu("reports", "--json").json) == (2, True, [])
    (tmp_path / "a.yaml").write_text("toolset_id: ours\ntools: []\n")
    (tmp_path / "b.yaml").write_text("toolset_id: s3\ntools: []\n")
    assert seizu("tools", "import", "a.yaml", "b.yaml").code == 2
    assert seizu("tools", "toolsets", "ours").code == 2


def test_reports_are_filed_in_spaces(seizu, tmp_path):
    (tmp_path / "a.yaml").write_text("name: A\n")
    for command in (
        "import a.yaml",
        "spaces create Cloud",
        "spaces create Cloud Amazon",
        "spaces edit Cloud Amazon --name AWS",
        "move A Cloud AWS",
        "spaces overview Cloud A",
        "pin A",
    ):
        assert seizu("reports", *command.split()).code == 0
    assert seizu("reports", "spaces", "show", "cloud").out == "Cloud\n  AWS/\n    A (overview)\n"
    assert seizu("reports").out.splitlines()[1].endswith("public, pinned\tCloud / AWS")


def test_a_tool_is_saved_versioned_exported_and_pruned(seizu, tmp_path):
    def rows(*args):
        return len(seizu("tools", "run", "team__keys", "--demo", "--json", *args).json["rows"])

    params = ("-p", "status=Active", "-p", "most:integer=2")
    assert (
        seizu("tools", "save", "team__keys", "-", "-d", "Keys.", *params, input=OLD_KEYS).code == 0
    )
    assert (rows(), rows("-p", "most=1")) == (2, 1)
    seizu("tools", "export", "team", "-o", "team.yaml")
    seizu("tools", "save", "team__keys", COUNT, "-p", "")
    assert (rows(), "$most" in seizu("tools", "show", "team__keys", "--version", 1).out) == (
        1,
        True,
    )
    seizu("tools", "restore", "team__keys", 1)
    seizu("tools", "save", "team__extra", COUNT, "-d", "Extra.")
    (kept,) = seizu("tools", "import", "team.yaml", "--json").json
    assert (kept["changed"], kept["not_in_file"]) == (False, ["team__extra"])
    seizu("tools", "import", "team.yaml", "--prune")
    seizu("tools", "disable", "team__keys")
    assert seizu("tools", "toolsets", "team").out.splitlines()[1:] == [
        "team__keys\tdisabled\tstatus?, most?\tKeys"
    ]
    assert len(seizu("tools", "history", "team__keys", "--json").json) == 4


@pytest.mark.parametrize("source", ["acme", "acme.zip"])
def test_a_plugin_is_validated_installed_and_removed(seizu, tmp_path, source):
    files = plugin_files(**{"skills/one/SKILL.md": skill_md("one"), "reports/r.yaml": "name: R"})
    (tmp_path / "acme.zip").write_bytes(zipped(files))
    for path, content in files.items():
        (tmp_path / "acme" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "acme" / path).write_bytes(content)
    assert seizu("plugins", "validate", source).out == "acme is valid: 1 skill, 1 report.\n"
    assert "+Follow these steps." in seizu("plugins", "install", source, "--dry-run").out
    assert seizu("plugins", "skill", "one").code == 2
    assert seizu("plugins", "install", source).code == 0
    assert seizu("plugins", "skill", "one").out == "Follow these steps.\n"
    assert seizu("reports", "export", "r", "-f", "yaml").out == "name: R\n"
    assert seizu("plugins", "remove", "acme").code == 0
    assert [each["id"] for each in seizu("plugins", "--json").json] == ["security-graph", "seizu"]


@pytest.fixture
def jira(install_tools):
    install_tools("jira", PACKAGE, "broken = not_there:TOOLS", "graph = our_jira:TOOLS")


@pytest.mark.slow
def test_a_packages_tools_pass_the_same_gate(seizu, model_env, jira, tmp_path):
    listed = seizu("plugins")
    assert "jira__search, jira__file_ticket, jira__crash, jira__hang\n" in listed.out
    for problem in ("jira__wipe is hidden", "broken did not load", "graph did not load"):
        assert problem in listed.err
    model_env.script(
        Reply(calls=[Call("skills__search", {"text": "jira tickets"})]),
        Reply(
            calls=[Call("jira__search", {"text": "xz"}), Call("jira__crash"), Call("jira__wipe")]
        ),
        Reply(calls=[Call("jira__file_ticket", {"title": "Patch xz"})]),
        Reply("Filed SEC-2, beside SEC-1 [E1]."),
    )
    paused = seizu("ask", "--demo", "--json", "File a ticket").json
    offered = [name for name in model_env.requests[-1].tool_names if name.startswith("jira")]
    assert sorted(offered) == ["jira__crash", "jira__file_ticket", "jira__hang", "jira__search"]
    _, found, crashed, hidden = model_env.requests[-1].tool_results
    assert '"limit":5,"password":"[masked]"' in found
    assert ("Jira is down" in crashed, "There is no tool" in hidden) == (True, True)
    (asked,) = paused["confirmations"]
    assert ("+title: Patch xz" in asked["diff"], (tmp_path / "tickets").exists()) == (True, False)
    done = seizu("confirmations", "approve", asked["id"], "--json").json
    assert (done["outcome"], done["unsupported"]) == ("partial", [])
    assert [c["message"].split()[3] for c in done["caveats"] if c["code"] == "tool_failed"] == [
        "jira__crash"
    ]
    assert [path.read_text() for path in tmp_path.glob("[tw]i[cp]*")] == ["Patch xz"]


@pytest.mark.slow
def test_a_change_that_is_cut_short_is_not_passed_over(seizu, model_env, jira, tmp_path):
    model_env.script(Reply(calls=[Call("jira__hang")]))
    process = seizu.start("ask", "--demo", "--json", "--yes", "Go")
    wait_until((tmp_path / "hanging").exists)
    process.send_signal(signal.SIGINT)
    result = seizu.finish(process).json
    assert [caveat["code"] for caveat in result["caveats"]] == ["change_unknown"]
    assert seizu("audit", "--json").json[0]["kind"] == "failure"
