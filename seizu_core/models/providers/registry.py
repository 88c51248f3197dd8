"""This is the table of model providers. To add a provider, add an entry to `PROVIDERS`.

One with an `address` is called directly, in OpenAI's chat format or as `formats.py` says.
Any other is called through LiteLLM, and needs an entry only for what differs from the defaults.
"""

from fnmatch import fnmatchcase
from typing import NamedTuple

from seizu_core.settings.binding import host_of


class ModelProvider(NamedTuple):
    address: str = ""
    hosts: tuple[str, ...] = ()
    """These patterns match its own hosts, to which its key may be sent."""
    regional_hosts: tuple[str, ...] = ()
    """These take the place of `hosts` if each customer or region has an address of its own."""
    is_self_hosted: bool = False
    address_variables: tuple[str, ...] = ()
    """These move its address. The default is NAME_API_BASE."""
    key_variables: tuple[str, ...] = ()
    """With these, a key is required. Without, one is looked for in NAME_API_KEY."""
    token_variables: tuple[str, ...] = ()
    """These hold credentials that are sent in a form of their own."""
    key_prefixes: tuple[str, ...] = ()
    """A key that starts so is this provider's, and goes to no other provider."""


_AZURE = ("*.openai.azure.com", "*.cognitiveservices.azure.com", "*.services.ai.azure.com")
_OLLAMA = ModelProvider(
    address="http://localhost:11434", hosts=("ollama.com",), address_variables=("OLLAMA_API_BASE",)
)
_VERTEX = ModelProvider(
    regional_hosts=("aiplatform.googleapis.com", "*-aiplatform.googleapis.com"),
    address_variables=("VERTEXAI_API_BASE", "VERTEX_API_BASE"),
)
_SELF_HOSTED = ("hosted_vllm", "litellm_proxy", "llamafile", "lm_studio", "openai_like")
_ALWAYS_SIGN_IN = ("vertex_ai", "sagemaker", "github_copilot", "chatgpt")

PROVIDERS = {
    "anthropic": ModelProvider(
        address="https://api.anthropic.com",
        hosts=("api.anthropic.com",),
        address_variables=("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
        key_variables=("ANTHROPIC_API_KEY",),
        token_variables=("ANTHROPIC_AUTH_TOKEN",),
        key_prefixes=("sk-ant-",),
    ),
    "openai": ModelProvider(
        address="https://api.openai.com/v1",
        hosts=("api.openai.com", "*.api.openai.com"),
        address_variables=("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        key_variables=("OPENAI_API_KEY",),
        key_prefixes=("sk-proj-", "sk-svcacct-"),
    ),
    "gemini": ModelProvider(
        address="https://generativelanguage.googleapis.com/v1beta/openai",
        hosts=("generativelanguage.googleapis.com",),
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        key_prefixes=("AIza",),
    ),
    "deepseek": ModelProvider(
        address="https://api.deepseek.com",
        hosts=("api.deepseek.com",),
        key_variables=("DEEPSEEK_API_KEY",),
    ),
    "azure": ModelProvider(
        regional_hosts=_AZURE,
        key_variables=("AZURE_API_KEY", "AZURE_OPENAI_API_KEY"),
        token_variables=("AZURE_AD_TOKEN", "AZURE_CLIENT_ID"),
    ),
    "groq": ModelProvider(
        hosts=("api.groq.com",), key_variables=("GROQ_API_KEY",), key_prefixes=("gsk_",)
    ),
    "mistral": ModelProvider(
        hosts=("api.mistral.ai", "codestral.mistral.ai"), key_variables=("MISTRAL_API_KEY",)
    ),
    "openrouter": ModelProvider(
        address="https://openrouter.ai/api/v1",
        hosts=("openrouter.ai", "*.openrouter.ai"),
        key_variables=("OPENROUTER_API_KEY", "OR_API_KEY"),
        key_prefixes=("sk-or-",),
    ),
    "xai": ModelProvider(
        hosts=("api.x.ai", "*.api.x.ai"), key_variables=("XAI_API_KEY",), key_prefixes=("xai-",)
    ),
    "azure_ai": ModelProvider(regional_hosts=(*_AZURE, "*.models.ai.azure.com")),
    "bedrock": ModelProvider(
        regional_hosts=(
            "bedrock-runtime.??-*-?.amazonaws.com",
            "*.bedrock-runtime.*.vpce.amazonaws.com",
        ),
        address_variables=("AWS_BEDROCK_RUNTIME_ENDPOINT",),
    ),
    "ollama": _OLLAMA,
    "ollama_chat": _OLLAMA,
    "vertex_ai": _VERTEX,
    "vertex_ai_beta": _VERTEX,
    **dict.fromkeys(_SELF_HOSTED, ModelProvider(is_self_hosted=True)),
}
KEY_VARIABLES = {name: each.key_variables for name, each in PROVIDERS.items() if each.key_variables}


def provider_named(name: str) -> ModelProvider:
    return PROVIDERS.get(name, ModelProvider())


def key_variables(provider: str) -> tuple[str, ...]:
    return KEY_VARIABLES.get(provider, (f"{provider.upper()}_API_KEY",))


def address_variables(provider: str) -> tuple[str, ...]:
    return provider_named(provider).address_variables or (f"{provider.upper()}_API_BASE",)


def is_own_host(provider: str, address: str) -> bool:
    known, host = provider_named(provider), host_of(address)
    is_encrypted = address.strip().lower().startswith("https://")
    return is_encrypted and any(fnmatchcase(host, p) for p in known.hosts or known.regional_hosts)


def always_signs_in(provider: str) -> bool:
    """Return True if the provider's library sends its own credentials, whatever key it gets."""
    return provider.startswith(_ALWAYS_SIGN_IN)
