"""Getting the official data, reading the wording in it, and telling whether it is the pinned release."""
