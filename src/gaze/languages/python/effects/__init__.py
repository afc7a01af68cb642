"""The effects of Python functions. Each family's module detects, probes and explains its own."""
