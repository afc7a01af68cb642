"""A small shop. Amounts are in cents."""
