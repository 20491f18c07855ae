"""Files, folders, the terminal and the command line, as every program here uses them."""
