"""One file for each kind of agent. Those that tau-mcp's own loop drives are in `client/participants/`."""
