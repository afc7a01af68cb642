"""The JSON shapes of gaze-py 0.9.3."""
