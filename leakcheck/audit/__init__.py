"""`leakcheck audit`: trace a script, put the trace to the experiment, and repair what leaks."""
