"""`seizu config`, `keys`, `doctor` and `init`."""

import stat
from pathlib import Path

import pytest

from seizu_core import load_settings
from seizu_core.util.errors import SettingsError
from tests.support.fake_provider import Reply
from tests.support.graphs import node, write_graph


@pytest.fixture
def keyring(monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.support.file_keyring.FileKeyring")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def setting(seizu, name, *args, **env):
    found = seizu("config", "get", name, "--json", *args, **env).json
    return found["value"], found["source"]


def test_each_source_beats_the_next(seizu, tmp_path):
    (tmp_path / "my.env").write_bytes(
        '# mine\r\nexport NEO4J_USERNAME = "file"\r\n'.encode("utf-16")
    )
    assert setting(seizu, "NEO4J_USER") == ("neo4j", "default")
    seizu("config", "set", "neo4j_user", "saved")
    assert setting(seizu, "NEO4J_USER", NEO4J_USER="") == ("saved", "config.toml")
    assert setting(seizu, "NEO4J_USER", "--env-file", "my.env") == ("file", "env file")
    assert setting(seizu, "NEO4J_USER", "--env-file=my.env", NEO4J_USER="env") == (
        "env",
        "environment",
    )
    ran = seizu("ask", "--demo", "--model", "mock", "Echo", CHAT_LLM_MODEL="anthropic/other")
    assert ran.out == "Echo\n"


def test_set_keeps_comments_checks_values_and_hides_secrets(seizu, home):
    file = home / "config.toml"
    file.write_text("# Ours.\nchat_llm_max_retries = 1  # few\nCHAT_LLM_MODLE = 'x'\n")
    assert "Did you mean CHAT_LLM_MODEL?" in seizu("config").err
    assert seizu("config", "unset", "CHAT_LLM_MODLE").code == 0
    assert seizu("config", "set", "CHAT_LLM_MAX_RETRIES", "5").code == 0
    for name, value in (
        ("CHAT_LLM_MAX_RETRIES", "many"),
        ("CHAT_LLM_TEMPERATURE", "nan"),
        ("CHAT_LLM_MAX_TOKENS", str(10**13)),
        ("NOPE", "1"),
    ):
        assert seizu("config", "set", name, value).code == 2
    assert "No secret was given" in seizu("config", "set", "NEO4J_PASSWORD", input="\n").err
    assert seizu("config", "set", "NEO4J_PASSWORD", input="correct horse\n").code == 0
    assert (
        file.read_text()
        == '# Ours.\nchat_llm_max_retries = 5  # few\nNEO4J_PASSWORD = "correct horse"\n'
    )
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    shown = seizu(
        "config",
        "--json",
        NEO4J_URI="bolt://me:horse@db",
        CHAT_LLM_BASE_URL="http://h/v1?key=horse",
    )
    assert {"id": "NEO4J_PASSWORD", "value": "(hidden)"}.items() <= next(
        item for item in shown.json if item["id"] == "NEO4J_PASSWORD"
    ).items()
    assert "horse" not in shown.out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_file_reads_however_it_was_saved(home, encoding):
    text = 'neo4j-username = "josé"\r\nNEO4J_PASSWORD = 1234\r\nCHAT_LLM_MAX_RETRIES = "4"\r\n'
    (home / "config.toml").write_bytes(text.encode(encoding))
    settings = load_settings()
    assert (settings.neo4j_user, settings.chat_llm_max_retries) == ("josé", 4)
    assert settings.neo4j_password.get_secret_value() == "1234"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("NEO4J_USER = reader", "line 1"),
        ("[chat]\nmodel = 'x'", r"\[chat\] section"),
        (
            "CHAT_LLM_MAX_RETRIES = -1",
            "CHAT_LLM_MAX_RETRIES .*config.toml.* greater than or equal to 0",
        ),
        ("CHAT_LLM_BASE_URL = 'localhost:11434'", "must be a URL"),
        ("CHAT_LLM_PROVIDER = 'claude'", "'anthropic'"),
        ("SEIZU_HOME = '/x'", "cannot be set there"),
    ],
)
def test_a_bad_config_file_names_the_cause(home, text, said):
    (home / "config.toml").write_text(text)
    with pytest.raises(SettingsError, match=said):
        load_settings()


def test_a_bad_env_file_names_its_line_and_not_its_content(seizu, tmp_path):
    (tmp_path / ".env").write_text("A=1\n\n\nOPENAI_API_KEY sk-secret\n")
    ran = seizu("--env-file", ".env", "config")
    assert (ran.code, ".env:4 is not NAME=value" in ran.err, "secret" in ran.err) == (
        2,
        True,
        False,
    )
    assert seizu("config", "--env-file", "absent").code == 2


def test_a_slip_in_an_env_files_name_gets_a_warning_and_a_strangers_name_none(seizu, tmp_path):
    names = ("CHAT_LLM_MODLE", "NEO4J_AUTH", "NEO4J_USER", "NEO4J_USERS", "OPENAI_API_KEY")
    (tmp_path / ".env").write_text("".join(f"{name}=a\n" for name in names))
    ran = seizu("--env-file", ".env", "config")
    warning = "Warning: CHAT_LLM_MODLE in .env is not a setting. Did you mean CHAT_LLM_MODEL?\n"
    assert (ran.code, ran.err.count("Warning"), warning in ran.err) == (0, 1, True)


def test_an_env_file_that_the_locale_cannot_hold_says_so(seizu, tmp_path):
    (tmp_path / ".env").write_text("NEO4J_USER=zoë\n", "utf-8")
    ran = seizu("--env-file", ".env", "config", LC_ALL="C", PYTHONUTF8=0, PYTHONCOERCECLOCALE=0)
    assert (ran.code, "NEO4J_USER" in ran.err, "UTF-8 locale" in ran.err) == (2, True, True)


def test_without_a_home_the_usual_folders_are_used(seizu, tmp_path):
    usual = {f"XDG_{kind}_HOME": tmp_path / kind for kind in ("CONFIG", "DATA", "CACHE")}
    places = seizu("config", "path", "--json", SEIZU_HOME="", **usual).json
    assert places["config"] == str(tmp_path / "CONFIG" / "seizu" / "config.toml")
    assert places["sessions"] == str(tmp_path / "DATA" / "seizu" / "seizu.db")


def test_the_stronger_source_chooses_the_graph(seizu):
    seizu("config", "set", "SEIZU_GRAPH", "demo")
    assert seizu("query", "RETURN 1").code == 0
    assert "Cannot reach Neo4j" in seizu("query", "RETURN 1", NEO4J_URI="bolt://127.0.0.1:1").err


def test_keys_resolve_in_order(seizu, provider, keyring, tmp_path):
    model = {"CHAT_LLM_MODEL": "deepseek/m", **provider.as_proxy(tmp_path)}

    def sent(**env):
        provider.script(Reply("Done."))
        seizu("ask", "--demo", "Hi", **model, **env)
        return provider.requests[-1].headers.get("authorization")

    assert seizu("keys", "set", "DEEPSEEK_API_KEY", input="from-keyring\n").code == 0
    assert sent() == "Bearer from-keyring"
    variable = {"DEEPSEEK_API_KEY": "from-variable"}
    assert sent(**variable) == "Bearer from-variable"
    assert sent(**variable, CHAT_LLM_API_KEY="override") == "Bearer override"
    listed = seizu("keys", "--json", **model, **variable).json
    assert listed == [{"id": "deepseek", "found_in": ["DEEPSEEK_API_KEY", "keyring"]}]
    assert [seizu("keys", "remove", "deepseek").code for _ in range(2)] == [0, 2]


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_a_machine_without_a_keyring_says_what_to_do(seizu, backend):
    env = {"PYTHON_KEYRING_BACKEND": f"keyring.backends.{backend}.Keyring"}
    ran = seizu("keys", "set", "openai", input="sk-1234567890", **env)
    assert (ran.code, "seizu config set CHAT_LLM_API_KEY" in ran.err) == (2, True)
    assert seizu("keys", "list", **env).code == 0


def statuses(ran):
    return {finding["id"]: finding["status"] for finding in ran.json}


def test_doctor_with_nothing_set_up(seizu):
    ran = seizu("doctor", "--json")
    expected = {
        "settings": "ok",
        "store": "ok",
        "keyring": "note",
        "model": "note",
        "graph": "note",
    }
    assert (ran.code, statuses(ran)) == (0, expected)


def test_doctor_says_how_to_fix_each_part(seizu):
    ran = seizu(
        "doctor", CHAT_LLM_MODEL="anthropic/claude-sonnet-4-5", NEO4J_URI="bolt://127.0.0.1:1"
    )
    assert ran.code == 1
    assert "→ Set ANTHROPIC_API_KEY" in ran.out
    assert "→ Check that it runs" in ran.out
    assert statuses(seizu("doctor", "--json", CHAT_LLM_MAX_RETRIES="x")) == {"settings": "problem"}


def test_doctor_spends_only_when_asked(seizu, model_env):
    assert (statuses(seizu("doctor", "--demo", "--json"))["model"], model_env.requests) == (
        "ok",
        [],
    )
    model_env.api_key = "another"
    assert statuses(seizu("doctor", "--call-model", "--json"))["model"] == "problem"


@pytest.mark.slow
def test_doctor_notes_old_data(seizu, tmp_path):
    file = write_graph(tmp_path / "g.json", node("1", "Host", lastupdated=1_600_000_000))
    seizu("graph", "import", file, "--name", "old")
    assert statuses(seizu("doctor", "--json"))["graph"] == "note"
    assert statuses(seizu("doctor", "--json", SEIZU_STALE_AFTER_DAYS=0))["graph"] == "ok"


def test_init_does_not_hand_a_saved_key_to_another_server(seizu, provider, home):
    ours, key = provider.url + "/v1", 'CHAT_LLM_API_KEY = "sk-for-the-first"'
    for before in ('"anthropic/claude"', f'"m"\nCHAT_LLM_BASE_URL = "{provider.url}/other"'):
        (home / "config.toml").write_text(saved := f"{key}\nCHAT_LLM_MODEL = {before}\n")
        ran = seizu("init", "--model", "n", "--base-url", ours)
        assert (ran.code, "config unset CHAT_LLM_API_KEY" in ran.err) == (2, True)
        assert (home / "config.toml").read_text() == saved
    (home / "config.toml").write_text(key)
    for model in ("first", "second-at-the-same-server"):
        assert seizu("init", "--model", model, "--base-url", ours).code == 0
    assert key in (home / "config.toml").read_text()


def test_init_without_a_terminal_takes_flags(seizu, provider):
    assert seizu("init").code == 2
    assert seizu("init", "--demo", "--model", "m", "--base-url", provider.url + "/v1").code == 0
    provider.script(Reply("Hello."))
    assert seizu("ask", "Hi").out == "Hello.\n"
