"""Run folders: what is saved, and how it is read back."""
