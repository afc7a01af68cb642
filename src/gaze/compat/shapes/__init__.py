"""The JSON shapes of the tools that Gaze stands in for."""
