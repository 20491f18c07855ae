"""Episodes for training an agent: the caller is the agent, and takes them one step at a time."""
