"""What the built-in suites generate their people and tasks with."""
