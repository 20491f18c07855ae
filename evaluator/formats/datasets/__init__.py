"""Saved runs as data to train on."""
