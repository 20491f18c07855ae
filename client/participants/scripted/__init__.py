"""One file for each kind of user. Those that can play either party are in `client` itself."""
