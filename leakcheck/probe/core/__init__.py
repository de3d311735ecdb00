"""Rows and provenance, and the kinds of step that carry them."""
