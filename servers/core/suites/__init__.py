"""Loading a suite: a built-in one, an official one, or a user's task file."""
