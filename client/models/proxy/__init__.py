"""The proxy through which tau-mcp sees the model requests of an agent that it starts."""
