"""Carry out a plan's departures from the script as written."""
