"""Runs a Python project's tests against edits, by way of the worker."""
