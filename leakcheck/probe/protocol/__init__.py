"""What crosses between the audit and the probe: a plan goes in, and a trace comes out."""
