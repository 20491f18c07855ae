"""A module for each command, whose `run(args)` returns the exit status. Their flags are in `cli/parsers.py`."""
