"""The domains of tau-mcp, each a standalone MCP server."""
