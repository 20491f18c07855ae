"""Talking to chat models: requests, retries, limits and the cache."""
