"""What `--stress` is made of. `servers/core/serving/faults.py` applies it to an episode's calls."""
