"""How the scripted user runs its own tools when the agent asks it to."""
