"""Find the promises of your functions that no test would miss, and prove it.

The names in `__all__` are the library; every module of the package is private.
"""

__version__ = "0.1.0"
__all__ = ["CheckReport", "GazeError", "MutationReport", "check", "mutate"]

# Imported on first use, so that commands start at once. __init__.pyi has their types.
_HOMES = {
    "CheckReport": "gaze.model.report",
    "GazeError": "gaze.model.errors",
    "MutationReport": "gaze.model.mutation_report",
    "check": "gaze.library",
    "mutate": "gaze.library",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gaze' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
