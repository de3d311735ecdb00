"""The leaks that a trace proposes."""
