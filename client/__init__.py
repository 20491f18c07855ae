"""The conversation loop, and the agents and users that take part in it."""
