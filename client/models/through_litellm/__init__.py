"""Requests through litellm, which reaches the models of any provider."""
