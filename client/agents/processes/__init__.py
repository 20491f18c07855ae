"""Starting an agent's processes, keeping the answers from them, and seeing to it that they end."""
