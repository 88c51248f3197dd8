"""An endpoint is one model at one address, with the key that may be sent there."""

from pathlib import Path

from msgspec import Struct, field

from seizu_core.models.facts import ModelFacts
from seizu_core.models.providers.keys import KeyChoice
from seizu_core.models.providers.registry import is_own_host


class Endpoint(Struct, frozen=True):
    name: str
    """This is the model's name in Seizu, which may start with its provider."""
    provider: str
    facts: ModelFacts
    keys: KeyChoice = field(default_factory=KeyChoice)
    window: int = 0
    timeout: float = 60
    """This many seconds may pass without a byte from the provider."""
    cache_folder: Path | None = None

    @property
    def model(self) -> str:
        """Return the provider's own name for the model."""
        # An OpenAI-compatible server has names of its own, which may look like LiteLLM's aliases.
        has_own_names = self.provider == "openai" and not self.is_own_host
        name = self.name if has_own_names else self.facts.alias_of or self.name
        return name.removeprefix(f"{self.provider}/")

    @property
    def is_own_host(self) -> bool:
        """Return True if the request goes to the provider itself, and not to a gateway."""
        return not self.keys.address or is_own_host(self.provider, self.keys.address)

    @property
    def takes_late_tools(self) -> bool:
        """Return True if a message may define a tool. A gateway might silently lose one."""
        is_maker = self.provider in ("anthropic", "openai")
        return self.facts.takes_late_tools and is_maker and self.is_own_host
