"""What someone who installs Seizu gets."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import seizu_core

ROOT = Path(__file__).parents[1]
PUBLIC_API = {
    *("connect", "load_settings", "Client", "Turn", "tool"),
    *("Event", "QueryResult", "TurnResult", "SeizuError"),
}


def test_the_public_names_import():
    assert set(seizu_core.__all__) == PUBLIC_API
    assert all(getattr(seizu_core, name) for name in PUBLIC_API)
    assert not hasattr(seizu_core, "LocalClient")


def test_the_changelog_has_this_version():
    assert f"\n## {seizu_core.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("uv"), reason="uv builds the wheel")
def test_a_wheel_holds_the_files_that_are_not_code(tmp_path):
    subprocess.run(["uv", "build", "--wheel", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    plugins = [path.relative_to(ROOT / "plugins") for path in ROOT.glob("plugins/**/*.yaml")]
    assert plugins
    assert held >= {
        *(f"seizu_core/extensions/bundled/{path.as_posix()}" for path in plugins),
        "seizu_core/extensions/bundled/security-graph/plugin.json",
        "seizu_core/agent/prompts/system.md",
        "seizu_core/evidence/export/report.css",
        "seizu_core/py.typed",
        "seizu_cli/main.py",
        "seizu_server/app.py",
        *(path.relative_to(ROOT).as_posix() for path in ROOT.glob("seizu_cli/**/*.tcss")),
    }
    assert not any(name.startswith("tests/") for name in held)
