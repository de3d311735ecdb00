"""Start the probe in the author's interpreter."""
