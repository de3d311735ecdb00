"""Ids and outcomes, read the same way by every command."""
