"""Read and edit config.toml."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import SecretStr, TypeAdapter, ValidationError

from seizu_core.settings.env_file import BACKSLASHES, lost_a_backslash
from seizu_core.settings.fields import Settings
from seizu_core.settings.kinds import TOO_LARGE, is_too_large
from seizu_core.util.decoding import UndecodableError, decode_text
from seizu_core.util.errors import SettingsError
from seizu_core.util.files import private_folder, replace_text
from seizu_core.util.text import (
    saving_hint,
    spelling_hint,
)
from seizu_core.util.validation import describe_problem


def field_named(name: str, *, where: str = "") -> str:
    """Return the field that a setting's name, in any case, refers to."""
    field = normalised_name(name)
    if field in Settings.model_fields:
        return field
    near = spelling_hint(name, map(str.upper, Settings.model_fields))
    # While the file holds one that is unknown, `seizu config` cannot list the others.
    way_out = f"If a newer Seizu wrote it, upgrade. Or run `seizu config unset {name}`."
    if field.endswith("_api_key"):
        way_out = f"Keep a provider's key with `seizu keys set {field.upper()}`. {way_out}"
    raise SettingsError(
        f"{name}{where} is not a setting.",
        hint=f"{near} {way_out}".strip() if where else near or "`seizu config` lists them all.",
    )


def read_config(path: Path) -> dict[str, Any]:
    text = _text_of(path)
    try:
        # As a float, the password 1234.50 would lose its last digit.
        document = tomllib.loads(text, parse_float=str)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _not_toml(path, error) from None
    values = {}
    for name, value in document.items():
        if isinstance(value, dict):
            raise SettingsError(
                f"{path} has a [{name}] section, but settings are not grouped.",
                hint='Write lines such as CHAT_LLM_MODEL = "qwen3" with no section above.',
            )
        if value == "":
            continue
        field = _storable(name, where=f" in {path}")
        if field in values:
            raise SettingsError(f"{path} sets {field.upper()} twice.", hint="Remove one line.")
        if isinstance(value, str) and lost_a_backslash(value):
            raise SettingsError(
                f"{name} in {path} has a backslash in double quotes.", hint=BACKSLASHES
            )
        if type(value) is int and _holds_text(field) and not _is_plain(name, value, text):
            raise SettingsError(
                f"{name} in {path} is read as a number, which changes its spelling.",
                hint="Put the value in quotes.",
            )
        # pydantic would take `false` for the number 0, which turns a cap off.
        values[field] = str(value).lower() if isinstance(value, bool) else value
    return values


def saved_as_written(path: Path) -> dict[str, Any]:
    """Return the file's values by field, unchecked, since a change may be what repairs it."""
    try:
        document = tomllib.loads(_text_of(path))
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}
    return {normalised_name(name): value for name, value in document.items() if value != ""}


def change_config(path: Path, changes: Mapping[str, str | None]) -> None:
    """Set values, or remove those given as None, and keep the file's comments."""
    import tomlkit

    try:
        document = tomlkit.parse(_text_of(path))
    except ValueError as error:
        raise _not_toml(path, error) from None
    for name, value in changes.items():
        # Removal goes by the spelling in the file, so that a misspelt setting can be removed.
        present = [key for key in document if normalised_name(key) == normalised_name(name)]
        if value is not None:
            field = _storable(name)
            document[present.pop() if present else field.upper()] = _typed(field, value)
        elif not present:
            field_named(name)
        for key in present:
            del document[key]
    private_folder(path.parent)
    replace_text(path, tomlkit.dumps(document))


def _holds_text(field: str) -> bool:
    kind = Settings.model_fields[field].annotation
    return not {str, SecretStr}.isdisjoint((kind, *get_args(kind)))


def _is_plain(name: str, number: int, text: str) -> bool:
    """Return True if the number is written plainly. TOML also reads 12_34 and 0x4d2 as 1234."""
    return bool(re.search(rf"""{re.escape(name)}["']?\s*=\s*{number}\b""", text))


def normalised_name(name: str) -> str:
    field = name.strip().lower().replace("-", "_")
    return "neo4j_user" if field == "neo4j_username" else field


def _storable(name: str, *, where: str = "") -> str:
    field = field_named(name, where=where)
    if field == "seizu_home":
        raise SettingsError(
            "SEIZU_HOME says where config.toml is, so it cannot be set there.",
            hint="Set it in the environment.",
        )
    return field


def _typed(field: str, text: str) -> object:
    info = Settings.model_fields[field]
    constrained: Any = Annotated[info.annotation, info]
    adapter: TypeAdapter[object] = TypeAdapter(constrained, config={"allow_inf_nan": False})
    try:
        value = adapter.validate_python(text)
    except ValidationError as error:
        problem = describe_problem(error.errors()[0]["msg"])
        raise SettingsError(f"{field.upper()} was not changed: {problem}.") from None
    if is_too_large(value):
        raise SettingsError(f"{field.upper()} was not changed: {TOO_LARGE}.")
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def _text_of(path: Path) -> str:
    try:
        return decode_text(path.read_bytes(), str(path))
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UndecodableError as error:
        raise SettingsError(error.message, hint=error.hint) from None
    except OSError as error:
        raise SettingsError(
            f"Cannot read {path}: {error.strerror}.", hint="Fix it, or set SEIZU_HOME."
        ) from None


def _not_toml(path: Path, error: Exception) -> SettingsError:
    hint = 'Each line is NAME = value, with text in straight quotes: NEO4J_USER = "reader".'
    if "hex value" in str(error) or "Unescaped" in str(error):
        hint = BACKSLASHES
    elif "overwrite" in str(error):
        hint = "That setting is given twice. Remove one line."
    return SettingsError(
        f"{path} is not valid TOML: {error}.", hint=saving_hint(_text_of(path)) or hint
    )
