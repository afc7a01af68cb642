"""The `gazepy` command: the spellings and defaults of gaze-py 0.9.3, on our engine."""
