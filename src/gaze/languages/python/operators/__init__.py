"""Python's mutation operators, one module for each family."""
