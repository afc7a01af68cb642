"""The report of `gaze report`: one digest of the findings, as text, Markdown and JSON."""
