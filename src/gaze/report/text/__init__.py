"""Reports for reading in a terminal or a log."""
