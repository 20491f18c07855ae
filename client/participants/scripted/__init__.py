"""A user that follows its task's script by rules, and needs no model."""
