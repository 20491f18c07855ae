"""The official suites: getting their data, reading their wording, and telling whether it is the pinned release."""
