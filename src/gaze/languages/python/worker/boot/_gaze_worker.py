"""Makes the worker importable without putting its modules' short names on the tests' path."""

import os

__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
