"""Why an episode failed, and why its two verdicts differ."""
