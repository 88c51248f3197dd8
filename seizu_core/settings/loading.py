"""Layer the sources: flags beat the environment, then an env file, then config.toml."""

import os
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from seizu_core.settings.config_file import field_named, read_config
from seizu_core.settings.env_file import beaten_in_env_file, names_from_env_file
from seizu_core.settings.fields import SECRET_FIELDS, Settings, Source
from seizu_core.settings.flags import replaced_by_flags
from seizu_core.settings.folders import Folders
from seizu_core.settings.kinds import TOO_LARGE, is_too_large
from seizu_core.settings.secrets import keep_secret
from seizu_core.util.errors import SettingsError
from seizu_core.util.validation import describe_problem


def load_settings(**flags: object) -> Settings:
    """Return the settings in force. Keywords, such as `chat_llm_model="..."`, beat all else."""
    given = {field_named(name): value for name, value in flags.items() if value is not None}
    home = given.get("seizu_home")
    config_file = Folders.locate(Path(str(home)) if home else None).config_file
    layers: dict[Source, Mapping[str, object]] = {
        "config.toml": read_config(config_file),
        "env file": _environment(from_file=True),
        "environment": _environment(from_file=False),
        "flag": given,
    }
    values = {name: value for layer in layers.values() for name, value in layer.items()}
    sources = {name: source for source, layer in layers.items() for name in layer}

    def invalid(name: str, problem: str) -> SettingsError:
        source = sources.get(name, "environment")
        return SettingsError(
            f"{name.upper()} (from {config_file if source == 'config.toml' else source}) "
            f"is not valid: {problem}.",
            hint=f"Correct it, or run `seizu config unset {name.upper()}`."
            if source == "config.toml"
            else "Correct or unset it.",
        )

    try:
        settings = Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise invalid(str(problem["loc"][0]), describe_problem(problem["msg"])) from None
    for name in values:
        if is_too_large(getattr(settings, name)):
            raise invalid(name, TOO_LARGE)
    settings._sources.update(sources)
    settings._layers.update(_as_written(layers))
    for field in SECRET_FIELDS:
        if secret := getattr(settings, field):
            keep_secret(secret.get_secret_value())
    return settings


def misspelt_in_env_file() -> dict[str, str]:
    """Map each name in the env file that is one slip from an unset setting to that setting."""
    given = {name.upper() for name in os.environ}
    unknown = sorted(n for n in names_from_env_file if n.lower() not in Settings.model_fields)
    if not unknown:
        return {}
    from rapidfuzz.distance import OSA

    return {
        name: setting
        for name in unknown
        for setting in map(str.upper, Settings.model_fields)
        if setting not in given and OSA.distance(name.upper(), setting) == 1
    }


def given_in_environment() -> dict[str, str]:
    """Return the settings in the environment and the env file, without checking them."""
    return _environment(from_file=True) | _environment(from_file=False)


def _as_written(layers: dict[Source, Mapping[str, object]]) -> dict[Source, dict[str, object]]:
    """Return the layers with the values that were lost where three of them share os.environ."""
    written = {source: dict(layer) for source, layer in layers.items()}
    for variable, before in replaced_by_flags.items():
        field = variable.lower()
        layer = written["env file" if variable in names_from_env_file else "environment"]
        if field in layer:
            written["flag"].setdefault(field, layer.pop(field))
            if before:
                layer[field] = before
    for variable, value in beaten_in_env_file.items():
        written["env file"][variable.lower()] = value
    return written


def _environment(*, from_file: bool) -> dict[str, str]:
    variables = {"NEO4J_USERNAME": "neo4j_user"} | {f.upper(): f for f in Settings.model_fields}
    # A name may be in any case. If there are several, the one in upper case wins.
    spelled = {name.upper(): name for name in sorted(os.environ, reverse=True) if os.environ[name]}
    return {
        field: os.environ[name]
        for variable, field in variables.items()
        if (name := spelled.get(variable)) and (name in names_from_env_file) == from_file
    }
