"""The mutation operators for Go."""
