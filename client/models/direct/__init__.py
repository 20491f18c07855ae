"""Requests over plain HTTP, to an OpenAI-compatible server that the user names."""
