"""`gazepy init`. It writes what `gaze init` does, as the two commands are installed together."""

from gaze.cli.init import command

__all__ = ["command"]
