"""seizu mcp"""


def mcp() -> None:
    """Serve MCP."""
