"""`--agent URL`: a deployed service, which has its own loop and its own MCP client."""
