"""Runs jobs against a suite, and writes their edits as patches."""
