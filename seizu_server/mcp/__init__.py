"""Seizu as an MCP server. Only `route`, `http` and `handshake` need the `server` extra."""
