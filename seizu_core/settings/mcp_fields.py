"""The settings of Seizu as an MCP server."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class McpFields(BaseSettings):
    model_config = SettingsConfigDict(defer_build=True)

    mcp_enabled: bool = Field(True, description="`false` removes the server's MCP endpoint.")
