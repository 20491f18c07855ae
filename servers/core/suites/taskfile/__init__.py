"""Users' own task files: JSON, JSON Lines or YAML, in tau2-bench's schema or the plain one. See docs/tasks.md."""
