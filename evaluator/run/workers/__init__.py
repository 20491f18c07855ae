"""Where episodes are played: in this process, or on Ray."""
