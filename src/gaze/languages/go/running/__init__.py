"""Runs the tests of Go packages against edits."""
