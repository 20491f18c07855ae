"""Agents and users that the episode's loop drives, one message at a time."""
