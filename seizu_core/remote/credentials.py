"""The bearer for a server."""

import httpx

from seizu_core.errors import SettingsError
from seizu_core.settings import Settings


class Credentials:
    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        self._settings = settings

    async def bearer(self) -> str | None:
        """Asked before each request."""
        if self._settings.seizu_token is None:
            return None
        token = self._settings.seizu_token.get_secret_value().strip()
        if not (token.isascii() and token.isprintable()):
            raise SettingsError("SEIZU_TOKEN is not a token.", hint="Copy it again, on one line.")
        return token
