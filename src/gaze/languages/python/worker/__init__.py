"""Runs inside the project's interpreter: Python 3.10 or later, with pytest but without Gaze.

There this folder is the package `_gaze_worker`, so its modules import each other relatively.
"""
