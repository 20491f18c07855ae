"""One file for each kind of agent. Those that can play either party are in `client` itself."""
