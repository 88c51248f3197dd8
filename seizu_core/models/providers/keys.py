"""Decide which API key, if any, a provider or a server is sent."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from seizu_core.models.facts import facts_about
from seizu_core.models.providers.registry import (
    KEY_VARIABLES,
    PROVIDERS,
    address_variables,
    always_signs_in,
    is_own_host,
    key_variables,
    provider_named,
)
from seizu_core.settings import Settings
from seizu_core.settings.binding import Values, given_for, is_same_server, is_stronger, origin_of
from seizu_core.settings.env_file import names_from_env_file
from seizu_core.settings.fields import Source
from seizu_core.settings.secrets import keep_secret, stored_key
from seizu_core.util.errors import SeizuError, SettingsError
from seizu_core.util.files import private_folder, replace_text
from seizu_core.util.text import fits_in_header

# A client id is only a name. One of these must stand beside it.
_AZURE_CLIENT_PROOFS = ("AZURE_CLIENT_SECRET", "AZURE_PASSWORD", "AZURE_FEDERATED_TOKEN_FILE")
NO_KEY = "none"
CHAT_KEY = "chat_llm_api_key"
EMBEDDING_KEY = "seizu_embedding_api_key"


@dataclass(frozen=True)
class Key:
    value: str | None = field(repr=False)
    """This is None for a token, which is in the variable that `source` names."""
    source: str


class _IssuerNote(NamedTuple):
    """This is to be written once the provider has accepted a key whose form shows no issuer."""

    file: Path
    provider: str


class KeyChoice(NamedTuple):
    key: Key | None = None
    address: str = ""
    """The request must go to this address, or to the provider's usual one if it is ""."""
    hint: str = ""
    """This is the next step if the key is missing, or the answer is 401 or 403."""
    held_back: tuple[str, ...] = ()
    """Keys were found in these sources, but belong elsewhere."""
    is_foreign: bool = False
    """`address` is not the provider's, so none of the provider's credentials may go there."""
    note: _IssuerNote | None = None

    def accepted_for(self, model: str) -> None:
        """Remember whose key it is, so that it stays behind when a file is edited by hand."""
        if self.note is None or self.note.file.exists():
            return
        # Any other may be a local server, which accepts every key.
        if self.note.provider in KEY_VARIABLES or facts_about(model, "").costs_money:
            with suppress(OSError, SeizuError):
                private_folder(self.note.file.parent)
                replace_text(self.note.file, self.note.provider)

    @property
    def for_litellm(self) -> str | None:
        """Return the key for LiteLLM, or a stand-in where it must not look for one itself."""
        if self.key:
            return self.key.value
        return NO_KEY if self.is_foreign else None


@dataclass(frozen=True)
class _Found:
    value: str = field(repr=False)
    source: str
    belongs_to: str = ""
    """It is "" for a key that may be sent."""
    is_token: bool = False
    note: _IssuerNote | None = None


def choose_key(
    settings: Settings, provider: str, base_url: str, *, setting: str = CHAT_KEY
) -> KeyChoice:
    """Return the first key that belongs at `base_url`, or at the provider if that is empty.

    The order is `setting`, the provider's variables, then the keyring.
    """
    route = _Route(provider, base_url)
    if route.is_foreign and always_signs_in(provider):
        raise SettingsError(
            f"{route.name} is not a host of {provider}, and would be sent your cloud credentials.",
            hint=f"If it should have them, set {address_variables(provider)[0]} to that address.",
        )
    held: list[_Found] = []
    key, note = None, None
    for found in _candidates(settings, route, setting):
        if not found.belongs_to:
            key, note = _checked(found), found.note
            break
        held.append(found)
    return KeyChoice(
        key=key,
        address=route.address,
        hint=_hint(route, setting, key, held),
        held_back=tuple(found.source for found in held),
        is_foreign=route.is_foreign,
        note=note,
    )


def chat_recipient(values: Values) -> str:
    """Return the server, or else the provider, that these settings send questions to."""
    if url := values.get("chat_llm_base_url"):
        return str(url).strip()
    model = str(values.get("chat_llm_model", "")).strip()
    prefix = str(values.get("chat_llm_provider", "")).strip().lower()
    return prefix if prefix in KEY_VARIABLES and "/" not in model else _provider_of(model)


def embedding_recipient(values: Values) -> str:
    if url := values.get("seizu_embedding_base_url"):
        return str(url).strip()
    provider = _provider_of(str(values.get("seizu_embedding_model", "")).strip())
    return "" if provider == "onnx" else provider


class _Route:
    """This says where a request for one provider's model goes."""

    def __init__(self, provider: str, base_url: str) -> None:
        self.provider = provider
        self._known = provider_named(provider)
        self.base_url = base_url
        self.variable = next(filter(os.environ.get, address_variables(provider)), "")
        self._moved_to = os.environ.get(self.variable, "").strip()
        self.address = base_url or self._moved_to
        self.is_own = not self.address or is_own_host(provider, self.address)
        self.is_moved = is_same_server(self._moved_to, self.address)
        # A provider with no one address is wherever its own variable says.
        self.is_foreign = not self.is_own and (bool(self._known.hosts) or not self.is_moved)
        self.name = origin_of(self.address) or provider

    def owner_of_key_in(self, source: Source) -> str:
        """Return "" if the provider's key from this source may go, or else where it belongs."""
        if not self.variable:
            return "" if self.is_own or self._known.is_self_hosted else self.provider
        if source == _source_of(self.variable) or not self._known.hosts:
            return "" if self.is_moved or self.is_own else origin_of(self._moved_to)
        return "" if self.is_own else self.provider

    def host_owner(self) -> str:
        """Return the provider at this address, or "" where a key of any issuer may be right."""
        if not self.is_own:
            return next((name for name in KEY_VARIABLES if is_own_host(name, self.address)), "")
        is_open = self._known.is_self_hosted or always_signs_in(self.provider)
        return "" if is_open else self.provider

    def is_rival_of(self, issuers: list[str]) -> bool:
        """Return True if this is a provider's own address, and another one issued the key."""
        if not (issuers and (owner := self.host_owner())):
            return False
        # LiteLLM has several names for some providers, such as `azure` and `azure_ai`.
        return not any(issuer in owner or owner in issuer for issuer in issuers)

    def reaches(self, recipient: str, source: Source) -> bool:
        """Return True if a key that `source` gives for this provider or address may go."""
        if "://" in recipient:
            if not self.address:
                return is_own_host(self.provider, recipient)
            return is_same_server(recipient, self.address)
        recipient = recipient.lower()
        if self.address and is_own_host(recipient, self.address):
            return True
        if recipient != self.provider:
            return False
        if self.is_moved:
            is_beside = not is_stronger(_source_of(self.variable), source)
            return is_beside or not self._known.hosts
        return self.is_own


def _candidates(settings: Settings, route: _Route, setting: str) -> Iterator[_Found]:
    """Yield the keys one by one, since a look in the keyring may open a prompt."""
    if secret := getattr(settings, setting):
        recipient = chat_recipient if setting == CHAT_KEY else embedding_recipient
        value = secret.get_secret_value()
        issuers = _issuers_of(value)
        owners = given_for(settings, setting, recipient) or issuers
        note = None if issuers else _issuer_note(settings, route, value)
        if note and not _is_meant_now(settings, setting):
            with suppress(OSError, ValueError):
                issuers = note.file.read_text("utf-8").split()
        if route.is_rival_of(issuers):  # The model beside it has changed since it was given.
            owners = issuers
        source = settings.source(setting)
        source = "flag" if source == "default" else source
        may_go = not owners or any(route.reaches(owner, source) for owner in owners)
        belongs_to = "" if may_go else ", ".join(map(origin_of, owners))
        yield _Found(value, setting.upper(), belongs_to, note=note)
    tokens = provider_named(route.provider).token_variables
    if not any(map(os.environ.get, _AZURE_CLIENT_PROOFS)):
        tokens = tuple(name for name in tokens if name != "AZURE_CLIENT_ID")
    for variable in (*key_variables(route.provider), *tokens):
        if value := keep_secret(os.environ.get(variable, "").strip()):
            belongs_to = route.owner_of_key_in(_source_of(variable))
            yield _Found(value, variable, belongs_to, is_token=variable in tokens)
    if stored := stored_key(route.provider):
        yield _Found(stored, "the keyring", route.owner_of_key_in("config.toml"))


def _hint(route: _Route, setting: str, key: Key | None, held: list[_Found]) -> str:
    if key:
        return f"Check the API key in {key.source}."
    if route.base_url and not route.is_own:
        step = f"Set {setting.upper()} to the key for {route.name}."
    elif not route.is_own:
        step = f"Set {key_variables(route.provider)[0]} beside {route.variable}."
    else:
        variable = key_variables(route.provider)[0]
        step = f"Set {variable}, or run `seizu keys set {route.provider}`."
    given = [found.value for found in held if found.source == setting.upper()]
    if given and not route.is_rival_of(_issuers_of(given[0])):
        step += f" If it is the same key, set {setting.upper()}_FOR={route.name}."
    reasons = [
        f"The key in {found.source} was held back, since it is for {found.belongs_to}."
        for found in held
    ]
    return " ".join([*reasons, step])


def _issuers_of(key: str) -> list[str]:
    return [name for name, each in PROVIDERS.items() if key.strip().startswith(each.key_prefixes)]


def _issuer_note(settings: Settings, route: _Route, key: str) -> _IssuerNote | None:
    if not (owner := route.host_owner()):
        return None
    from seizu_core.util.digests import json_digest

    name = json_digest(key.strip())[:16]
    return _IssuerNote(settings.folders.cache / "key-issuers" / name, owner)


def _is_meant_now(settings: Settings, setting: str) -> bool:
    """Return True if the key's recipients are stated, or it came with its model for this run."""
    source, stated = settings.source(setting), f"{setting}_for"
    if getattr(settings, stated) and not is_stronger(source, settings.source(stated)):
        return True
    model = setting.removesuffix("api_key") + "model"
    return {source, settings.source(model)} <= {"environment", "flag"}


def _provider_of(model: str) -> str:
    if "/" in model:
        return model.partition("/")[0]
    return (facts_about(model, "").provider or "") if model else ""


def _source_of(variable: str) -> Source:
    return "env file" if variable in names_from_env_file else "environment"


def _checked(found: _Found) -> Key:
    if found.is_token:
        return Key(None, found.source)
    key = keep_secret(found.value.strip())
    if not fits_in_header(key):
        raise SettingsError(
            f"The key in {found.source} has a line break or a character that no key has.",
            hint="Copy it again.",
        )
    return Key(key, found.source)
