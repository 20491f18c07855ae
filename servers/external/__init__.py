"""Servers that tau-mcp did not write, whose tools run in a process of their own."""
