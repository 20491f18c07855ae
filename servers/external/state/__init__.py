"""Reading a server's state as tables of records, wherever it keeps it."""
