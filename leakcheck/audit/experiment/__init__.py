"""Change the held-out rows, and see what depends on them."""
