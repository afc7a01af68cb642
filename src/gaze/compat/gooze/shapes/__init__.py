"""The reports folder of Gooze."""
