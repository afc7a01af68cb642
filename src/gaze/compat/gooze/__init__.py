"""The `gooze` command: the spellings, defaults and files of Gooze, on our engine."""
