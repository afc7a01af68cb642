"""Runs tests against edits, safely and in parallel. Knows no language."""
