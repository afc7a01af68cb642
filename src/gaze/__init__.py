"""Find the promises of your functions that no test would miss, and prove it."""

__version__ = "0.1.0"
