"""The database: a copy-on-write store, its tables, and differences between states."""
