"""Gather every setting. Its upper-case name is the variable and the key in config.toml."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from pydantic import PrivateAttr
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from seizu_core.settings.data_fields import AccessFields, GraphFields, HomeFields, VaultFields
from seizu_core.settings.folders import Folders
from seizu_core.settings.mcp_fields import McpFields
from seizu_core.settings.model_fields import ModelFields, StageFields
from seizu_core.settings.sandbox_fields import SandboxFields
from seizu_core.settings.server_fields import (
    ClientFields,
    ScheduleFields,
    ServerFields,
    SignOnFields,
    TemporalFields,
    TraceFields,
)
from seizu_core.settings.turn_fields import BudgetFields, ContextFields, PlanFields, TurnFields

Source: TypeAlias = Literal["flag", "environment", "env file", "config.toml", "default"]
SECRET_FIELDS = (
    "neo4j_password",
    "chat_llm_api_key",
    "seizu_token",
    "seizu_database_url",
    "seizu_webhooks",
    "seizu_embedding_api_key",
    "telemetry_otlp_headers",
    "mcp_external_proxies",
)


# Each group is a section of docs/settings.md. pydantic lists the last one's fields first.
class Settings(
    TraceFields,
    ScheduleFields,
    SignOnFields,
    TemporalFields,
    ServerFields,
    ClientFields,
    McpFields,
    SandboxFields,
    VaultFields,
    StageFields,
    PlanFields,
    ContextFields,
    BudgetFields,
    AccessFields,
    TurnFields,
    ModelFields,
    GraphFields,
    HomeFields,
    BaseSettings,
):
    model_config = SettingsConfigDict(
        frozen=True,
        env_ignore_empty=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )
    _sources: dict[str, Source] = PrivateAttr(default_factory=dict)
    _layers: dict[Source, Mapping[str, object]] = PrivateAttr(default_factory=dict)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Leave out the sources that Seizu never uses, since each one walks every field."""
        return init_settings, env_settings

    @property
    def folders(self) -> Folders:
        return Folders.locate(self.seizu_home)

    @property
    def asked_budget_usd(self) -> float | None:
        """Return the cost cap, if it was given with this command and is not a standing one."""
        is_asked = self.source("chat_run_cost_budget_usd") == "flag"
        return (self.chat_run_cost_budget_usd or None) if is_asked else None

    def source(self, field: str) -> Source:
        return self._sources.get(field, "default")

    def given_in(self, source: Source) -> Mapping[str, object]:
        """Return what this source sets, as written, even where a stronger one beats it."""
        return self._layers.get(source, {})
