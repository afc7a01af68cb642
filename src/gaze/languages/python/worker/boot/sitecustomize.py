"""Runs first in every Python process that the tests start."""

import importlib

importlib.import_module("_gaze_worker.startup").prepare_process()
