"""Rerun the script without its leaks."""
