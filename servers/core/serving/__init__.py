"""Serving an episode's tools over MCP."""
