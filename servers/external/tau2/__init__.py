"""A domain of an installed tau2-bench, with that installation's own tasks, prompts, tool results and verdict."""
