"""Run the author's code with hooks in it."""
