"""An API key goes only to its own provider or server."""

import pytest

from seizu_core import load_settings
from seizu_core.models.providers.keys import choose_key
from seizu_core.models.providers.registry import KEY_VARIABLES
from seizu_core.settings.secrets import store_key
from seizu_core.util.errors import ModelError, SeizuError, SettingsError
from seizu_core.vaults.embedding_hosted import HostedEmbedder
from tests.support.fake_provider import Failure, Reply

KEY = "key-of-ours"
TOKENS = ("ANTHROPIC_AUTH_TOKEN", "AZURE_AD_TOKEN", "AWS_BEARER_TOKEN_BEDROCK")


@pytest.fixture(autouse=True)
def no_way_out(monkeypatch, start, ours):
    """A request for a provider's real host would end at this proxy."""
    proxy = start(type(ours)())
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    monkeypatch.setenv("CHAT_LLM_MAX_RETRIES", "0")
    yield
    assert proxy.sent == ""


@pytest.fixture
def every_key(give):
    names = [name for names in KEY_VARIABLES.values() for name in names]
    give("environment", **dict.fromkeys([*names, *TOKENS, "TOGETHERAI_API_KEY"], KEY))


@pytest.fixture
def ask(open_client):
    """Gives the error, since no recorder lets anyone in."""

    async def asked(model=None, **settings):
        client = await open_client(seizu_graph="demo", **settings)
        try:
            result = await client.ask("Hello", model=model).result()
        except SeizuError as error:
            return f"{error.message} {error.hint}"
        return " ".join(error.message for error in result.errors)

    return asked


async def embed(**settings):
    with pytest.raises(ModelError) as caught:
        await HostedEmbedder(load_settings(**settings)).embed(["text"])
    return caught.value.hint


def key_for(provider, base_url="", **settings):
    key = choose_key(load_settings(**settings), provider, base_url).key
    return key and key.value


@pytest.mark.parametrize("provider", [*KEY_VARIABLES, "together_ai", "bedrock", "ollama_chat"])
@pytest.mark.slow
async def test_a_base_url_gets_no_key_of_a_provider(ask, every_key, other, provider):
    store_key(provider, KEY)
    await ask(chat_llm_model=f"{provider}/anthropic.claude-v2", chat_llm_base_url=other.url)
    assert other.sent
    assert KEY not in other.sent
    hint = choose_key(load_settings(), provider, other.url).hint
    assert "was held back" in hint
    assert f"Set CHAT_LLM_API_KEY to the key for {other.url}" in hint


@pytest.mark.parametrize("provider", ["openai", "azure", "gemini", "mistral", "together_ai"])
async def test_nor_does_a_server_for_embeddings(every_key, other, provider):
    hint = await embed(
        seizu_embedding_model=f"{provider}/m",
        seizu_embedding_base_url=other.url,
        chat_llm_api_key=KEY,
    )
    assert other.sent
    assert KEY not in other.sent
    assert "Set SEIZU_EMBEDDING_API_KEY" in hint


async def test_a_provider_with_no_key_does_not_get_openais(give, other):
    give("environment", OPENAI_API_KEY=KEY, TOGETHER_AI_API_BASE=other.url)
    await embed(seizu_embedding_model="together_ai/m")
    assert other.sent
    assert KEY not in other.sent


@pytest.mark.parametrize("source", ["environment", "env file"])
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_a_key_goes_to_the_address_variable_beside_it(ask, give, ours, source, provider):
    name = provider.upper()
    give(source, **{f"{name}_API_KEY": KEY, f"{name}_BASE_URL": ours.url})
    await ask(chat_llm_model=f"{provider}/m")
    assert KEY in ours.sent


async def test_an_address_variable_takes_no_key_from_elsewhere(ask, give, other):
    store_key("openai", KEY)
    give("environment", OPENAI_API_KEY=KEY)
    give("env file", OPENAI_BASE_URL=other.url)
    give("config.toml", CHAT_LLM_MODEL="openai/m", CHAT_LLM_API_KEY=KEY)
    assert "Set OPENAI_API_KEY beside OPENAI_BASE_URL" in await ask()
    await embed(seizu_embedding_model="openai/m")
    assert other.sent
    assert KEY not in other.sent


@pytest.mark.parametrize("source", ["environment", "env file", "config.toml"])
async def test_the_general_key_stays_with_the_server_beside_it(ask, give, ours, other, source):
    give(source, CHAT_LLM_MODEL="m", CHAT_LLM_BASE_URL=ours.url, CHAT_LLM_API_KEY=KEY)
    await ask(model="another")
    assert f"Bearer {KEY}" in ours.sent
    await ask(chat_llm_base_url=other.url)
    assert other.sent
    assert KEY not in other.sent
    await ask(chat_llm_base_url=other.url, chat_llm_api_key_for=f"groq, {other.url}")
    assert KEY in other.sent


@pytest.mark.parametrize("source", ["env file", "config.toml"])
@pytest.mark.parametrize("model", ["anthropic/m", "claude-sonnet-4-6"])
def test_the_general_key_stays_with_its_provider(give, source, model):
    give("environment", CHAT_LLM_MODEL="openai/m")
    give(source, CHAT_LLM_MODEL=model, CHAT_LLM_API_KEY=KEY)
    assert (key_for("anthropic"), key_for("openai")) == (KEY, None)
    assert key_for("anthropic", "https://api.anthropic.com/v1") == KEY
    assert key_for("anthropic", "https://gateway.example") is None


def test_with_no_model_set_its_form_tells_its_provider(give):
    give("config.toml", CHAT_LLM_API_KEY="sk-ant-ours")
    assert (key_for("anthropic"), key_for("openai")) == ("sk-ant-ours", None)


def test_its_form_keeps_it_from_a_provider_that_was_chosen_later(give):
    give("environment", CHAT_LLM_API_KEY="sk-ant-ours")
    give("config.toml", CHAT_LLM_MODEL="openai/m")
    keys = choose_key(load_settings(), "openai", "")
    assert (keys.key, "is for anthropic" in keys.hint, "_FOR" in keys.hint) == (None, True, False)
    gateway = "https://gateway.example"
    assert key_for("openai", gateway, chat_llm_api_key_for=gateway) == "sk-ant-ours"


def test_its_form_keeps_it_from_every_other_providers_address(give):
    openrouter = "https://openrouter.ai/api/v1"
    give("config.toml", CHAT_LLM_MODEL="cerebras/m", CHAT_LLM_API_KEY="sk-ant-ours")
    assert key_for("cerebras") is None
    assert key_for("openai", openrouter, chat_llm_api_key_for=openrouter) is None
    give("config.toml", CHAT_LLM_BASE_URL=openrouter, CHAT_LLM_API_KEY="sk-or-ours")
    assert key_for("openai", openrouter) == "sk-or-ours"


async def test_a_key_that_a_provider_took_does_not_follow_an_edit_by_hand(
    ask, give, provider, tmp_path, home
):
    give("environment", **provider.as_proxy(tmp_path))
    provider.script(Failure(401), Reply("Done."))
    give("config.toml", CHAT_LLM_MODEL="gemini/mistaken", CHAT_LLM_API_KEY=KEY)
    await ask()
    give("config.toml", CHAT_LLM_MODEL="deepseek/m", CHAT_LLM_API_KEY=KEY)
    assert await ask() == ""

    give("config.toml", CHAT_LLM_MODEL="openai/m", CHAT_LLM_API_KEY=KEY)
    assert "was held back, since it is for deepseek" in await ask()
    assert len(provider.requests) == 2
    assert not any(KEY in f"{file} {file.read_text()}" for file in home.rglob("key-issuers/*"))
    assert key_for("openai", chat_llm_api_key_for="openai") == KEY
    assert key_for("openai", chat_llm_model="openai/m", chat_llm_api_key=KEY) == KEY

    give("config.toml", CHAT_LLM_MODEL="openai/m", CHAT_LLM_API_KEY="key-of-openai")
    assert key_for("openai") == "key-of-openai"
    for url, key in {"https://api.mistral.ai/v1": None, "https://gateway.example": KEY}.items():
        give("config.toml", CHAT_LLM_BASE_URL=url, CHAT_LLM_API_KEY=KEY)
        assert key_for("openai", url) == key


def test_the_commands_keep_a_saved_key_with_its_provider(seizu, give, home):
    give("config.toml", CHAT_LLM_MODEL="anthropic/m", CHAT_LLM_API_KEY=KEY)
    assert "Warning" not in seizu("config", "set", "CHAT_LLM_MODEL", "anthropic/n").err
    assert "saved for anthropic" in seizu("config", "set", "CHAT_LLM_MODEL", "groq/m").err
    assert (key_for("anthropic"), key_for("groq")) == (KEY, None)
    assert key_for("groq", chat_llm_api_key="given-now") == "given-now"
    seizu("config", "set", "CHAT_LLM_API_KEY", input="key-of-groq")
    assert (key_for("anthropic"), key_for("groq")) == (None, "key-of-groq")
    seizu("config", "unset", "CHAT_LLM_API_KEY")
    assert "KEY" not in (home / "config.toml").read_text()


async def test_the_embedding_key_stays_with_its_server(give, ours, other):
    give("config.toml", SEIZU_EMBEDDING_BASE_URL=ours.url, SEIZU_EMBEDDING_API_KEY=KEY)
    elsewhere = {"seizu_embedding_model": "m", "seizu_embedding_base_url": other.url}
    await embed(seizu_embedding_model="m")
    assert "was held back" in await embed(**elsewhere)
    assert (KEY in ours.sent, KEY in other.sent) == (True, False)
    await embed(**elsewhere, seizu_embedding_api_key_for=other.url)
    assert KEY in other.sent


@pytest.mark.parametrize(
    ("provider", "url", "is_sent"),
    [
        ("openai", "", True),
        ("openai", "https://API.openai.com/v1", True),
        ("openai", "http://api.openai.com/v1", False),
        ("openai", "https://api.openai.com.example/v1", False),
        ("openai", "https://api.openai.com@gateway.example/v1", False),
        ("openai", "https://gateway.example\\@api.openai.com/v1", False),
        ("azure", "https://ours.openai.azure.com", True),
        ("hosted_vllm", "http://gpu.example:8000", True),
    ],
)
def test_what_counts_as_the_providers_own_address(provider, url, is_sent):
    store_key(provider, KEY)
    assert key_for(provider, url) == (KEY if is_sent else None)


def test_cloud_credentials_need_the_providers_own_variable(give, other):
    with pytest.raises(SettingsError, match="would be sent your cloud credentials"):
        key_for("vertex_ai", other.url)
    give("environment", VERTEXAI_API_BASE=other.url)
    assert choose_key(load_settings(), "vertex_ai", other.url).for_litellm is None


def test_an_azure_client_id_alone_is_no_key(give):
    give("environment", AZURE_CLIENT_ID="an-id")
    assert choose_key(load_settings(), "azure", "").key is None
    give("environment", AZURE_CLIENT_SECRET="a-secret")
    assert choose_key(load_settings(), "azure", "").key.source == "AZURE_CLIENT_ID"


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini", "azure", "azure_ai"])
async def test_a_redirect_takes_no_key_along(ask, ours, other, provider):
    ours.moved_to = other.url
    await ask(chat_llm_model=f"{provider}/m", chat_llm_base_url=ours.url, chat_llm_api_key=KEY)
    assert (KEY in ours.sent, KEY in other.sent) == (True, False)


@pytest.mark.parametrize("provider", ["openai", "gemini", "azure", "azure_ai"])
async def test_nor_the_embedding_key(ours, other, provider):
    ours.moved_to = other.url
    await embed(
        seizu_embedding_model=f"{provider}/m",
        seizu_embedding_base_url=ours.url,
        seizu_embedding_api_key=KEY,
    )
    assert (KEY in ours.sent, KEY in other.sent) == (True, False)
