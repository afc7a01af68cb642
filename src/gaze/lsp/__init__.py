"""The language server. Only `child` runs anything, and only once `permission` allows it."""
