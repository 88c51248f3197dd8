"""The bearer for a server."""

import asyncio
import math
import time

from seizu_core.errors import SettingsError
from seizu_core.settings import Settings

_REREAD_SECONDS = 20
"""A client that stays open sees a login or a logout in another terminal within this."""


class Credentials:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = asyncio.Lock()
        self._kept: str | None = None
        self._kept_until = 0.0

    async def bearer(self) -> str | None:
        """Asked before each request."""
        if self._settings.seizu_token is None:
            return await self._from_keyring()
        token = self._settings.seizu_token.get_secret_value().strip()
        if not is_sendable(token):
            raise SettingsError("SEIZU_TOKEN is not a token.", hint="Copy it again, on one line.")
        return token

    async def _from_keyring(self) -> str | None:
        from seizu_core.remote.login_renewal import current_login
        from seizu_core.remote.login_store import LoginStore

        async with self._lock:
            if time.time() >= self._kept_until:
                # A thread outlives a cancelled request, so a rotated refresh token is still saved.
                login = await asyncio.to_thread(current_login, LoginStore(self._settings))
                if login is None:
                    return None
                now = time.time()
                # A refresh that has just failed is not tried again for every request.
                due = login.refresh_at if (login.refresh_at or 0) > now else login.expires_at
                self._kept = login.bearer
                self._kept_until = min(now + _REREAD_SECONDS, due or math.inf)
            return self._kept


def is_sendable(token: str) -> bool:
    return token.isascii() and token.isprintable()
