"""The simulated phone: its records, how it behaves, and what the user can check and change on it."""
