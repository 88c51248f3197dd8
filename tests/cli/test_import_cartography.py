"""seizu tools import-cartography, on a made-up Cartography in an environment of its own."""

import os
import re
import venv

import pytest

BUCKETS = "MATCH (b:S3Bucket) RETURN count(b) AS buckets"
RULES = """
from types import SimpleNamespace as Thing
print("Noise on import")
facts = [Thing(id=i, name="Tally of things", description="Counts.", cypher_query=q) for i, q in {}]
RULES = {{r: Thing(id=r, tags=("tally",), facts=facts) for r in ("first", "second")}}
"""


class Install:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python = str(folder / "bin" / "python")
        (packages,) = folder.glob("lib/python*/site-packages")
        (packages / "cartography-9.8.dist-info").mkdir()
        (packages / "cartography-9.8.dist-info" / "METADATA").write_text(
            "Name: cartography\nVersion: 9.8\n"
        )
        self.rules = packages / "cartography" / "rules" / "data" / "rules.py"
        self.rules.parent.mkdir(parents=True)
        self.hold(("count-Buckets", BUCKETS))

    def hold(self, *facts):
        self.rules.write_text(RULES.format(facts))


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path / "its env")


def import_from(seizu, install):
    return seizu("tools", "import-cartography", "--python", install.python, "--json")


def imported(seizu):
    names = (tool["id"] for tool in seizu("tools", "list", "--json").json)
    return [name for name in names if name.startswith("cartography__")]


def test_a_rule_becomes_a_query_that_runs_and_shows_its_credit(seizu, install):
    assert import_from(seizu, install).json["imported"] == 1
    shown = seizu("tools", "show", "cartography__count_buckets").out
    assert "Credit: The Cartography authors, Apache-2.0, version 9.8" in shown
    result = seizu("tools", "run", "cartography__count_buckets", "--demo", "--json").json
    assert result["columns"] == ["buckets"]
    assert result["rows"][0][0] > 0


def test_names_are_legal_unique_and_stable(seizu, install):
    facts = [(id_, BUCKETS) for id_ in ("a-b", "a_b", "x" * 80 + "1", "x" * 80 + "2", "é")]
    install.hold(*facts)
    import_from(seizu, install)
    names = imported(seizu)
    assert len(names) == len(facts)
    assert all(re.fullmatch("[a-z0-9_]{14,64}", name) for name in names)
    install.hold(*reversed(facts), ("zz", BUCKETS))
    import_from(seizu, install)
    assert set(imported(seizu)) == {*names, "cartography__zz"}


def test_a_query_that_writes_is_skipped_and_named(seizu, install):
    install.hold(("reads", BUCKETS), ("tidies", "MATCH (n) SET n.seen = true"))
    result = import_from(seizu, install)
    assert result.json["skipped"] == {
        "tidies": "cartography__tidies was not saved. Refused: SET changes the graph."
    }
    assert "Skipped tidies" in result.err
    assert imported(seizu) == ["cartography__reads"]


def test_a_second_import_replaces_the_first_and_remove_deletes_it(seizu, install):
    import_from(seizu, install)
    install.hold(("other", BUCKETS))
    import_from(seizu, install)
    assert imported(seizu) == ["cartography__other"]
    for removed in (True, False):
        assert seizu("tools", "import-cartography", "--remove", "--json").json == {
            "removed": removed
        }
    assert imported(seizu) == []


@pytest.mark.parametrize("head", ["#!{}", "#!/bin/sh\n'''exec' \"{}\" \"$0\" \"$@\"\n' '''"])
def test_the_command_on_path_gives_the_python(seizu, install, tmp_path, monkeypatch, head):
    command = tmp_path / "bin" / "cartography"
    command.parent.mkdir()
    command.write_text(head.format(install.python) + "\n")
    command.chmod(0o755)
    monkeypatch.setenv("PATH", f"{command.parent}{os.pathsep}{os.environ['PATH']}")
    assert "Saved 1 query from Cartography 9.8" in seizu("tools", "import-cartography").out


def test_a_failed_import_says_why_and_keeps_the_last(seizu, install, tmp_path):
    import_from(seizu, install)
    install.rules.unlink()
    for python, cause in ((install.python, "No module named"), (tmp_path / "no", "No such file")):
        result = seizu("tools", "import-cartography", "--python", str(python))
        assert result.code == 2
        assert cause in result.err
        assert "--python" in result.err
    assert imported(seizu) == ["cartography__count_buckets"]
