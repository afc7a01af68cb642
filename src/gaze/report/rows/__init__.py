"""Turns a report into rows, figures and tables. Every output only draws those."""
