"""The settings of Seizu as an MCP server."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from seizu_core.settings.kinds import Names, Url


class McpFields(BaseSettings):
    model_config = SettingsConfigDict(defer_build=True)

    mcp_enabled: bool = Field(True, description="`false` removes the server's MCP endpoint.")
    mcp_public_url: Url = Field(
        "", description="The endpoint's address behind a proxy, for clients that sign in by OIDC."
    )
    mcp_allowed_origins: Names = Field(
        "", description="The `Origin` headers that the endpoint accepts. A request may have none."
    )
