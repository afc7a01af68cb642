"""The project on disk: its root, files, settings and history."""
