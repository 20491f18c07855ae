"""Keeping timestamps and generated ids from failing a right answer."""
