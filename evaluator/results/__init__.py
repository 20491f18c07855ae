"""From graded episodes to a run's numbers, and comparisons of runs."""
