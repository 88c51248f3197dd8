"""The settings of the MCP servers whose tools the agent may use."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class ExternalFields(BaseSettings):
    model_config = SettingsConfigDict(defer_build=True)

    mcp_external_enabled: bool = Field(False, description="Offer the tools of other MCP servers.")
