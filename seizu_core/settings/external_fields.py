"""The settings of the MCP servers whose tools the agent may use."""

import json
from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from seizu_core.settings.kinds import Line, Names


def _as_json(value: object) -> object:
    """config.toml can hold the list as tables."""
    return json.dumps(value, default=str) if isinstance(value, list) else value


class ExternalFields(BaseSettings):
    model_config = SettingsConfigDict(defer_build=True)

    mcp_external_enabled: bool = Field(False, description="Offer the tools of other MCP servers.")
    mcp_external_proxies: Annotated[SecretStr | None, BeforeValidator(_as_json)] = Field(
        None, description="Those servers, as a JSON list."
    )
    mcp_external_servers_file: Line = Field(
        "", description="More of them, as `mcpServers`. Unset: mcp.json beside config.toml."
    )
    mcp_external_confirmation_required_tools: Names = Field(
        "", description="Their tools that always ask: `ext__jira__search` or `ext__jira__*`."
    )
    mcp_external_elicitation_enabled: bool = Field(
        False, description="Let those whose `elicitation` allows it ask the user for input."
    )
