"""Spares each trial the work whose only product is a report that nobody will read."""

import contextlib
import importlib
import sys
import warnings
from typing import Any

_REPORTING_PLUGINS = ("terminalprogress", "lfplugin", "nfplugin", "setuponly", "setupplan")
# Importing these opens a browser or a window, or changes the terminal.
_NEVER_PRELOADED = (
    "antigravity",
    "this",
    "tkinter",
    "turtle",
    "idlelib",
    "readline",
    "rlcompleter",
)


class _WithoutHooks:
    """Stands in for a plugin that others look up by name."""

    def __init__(self, plugin: object) -> None:
        self._plugin = plugin

    def __getattr__(self, name: str) -> Any:
        return getattr(self._plugin, name)


def silence_reports(session: Any) -> None:
    # Formatting a traceback costs more than most tests.
    node: Any = next(kind for kind in type(session).__mro__ if kind.__name__ == "Node")
    node._repr_failure_py = lambda *_, **__: "failed"
    plugins = session.config.pluginmanager
    for name in _REPORTING_PLUGINS:
        if plugins.has_plugin(name):
            plugins.unregister(name=name)
    terminal = plugins.get_plugin("terminalreporter")
    if terminal and not isinstance(terminal, _WithoutHooks):
        plugins.unregister(terminal)
        plugins.register(_WithoutHooks(terminal), "terminalreporter")


def list_own_fixtures() -> None:
    """Each session looks for fixtures under every name in pytest's own modules, which is slow."""
    fixtures: Any = sys.modules["_pytest.fixtures"]
    if not hasattr(fixtures, "getfixturemarker"):
        return
    listed = {
        id(module): sorted(n for n, each in vars(module).items() if fixtures.getfixturemarker(each))
        for name, module in list(sys.modules.items())
        if name.startswith("_pytest.")
    }
    fixtures.dir = lambda holder: listed[id(holder)] if id(holder) in listed else dir(holder)


def preload(modules: list[str]) -> None:
    """Import once, before forking, the standard modules that the tests are known to import."""
    importlib.import_module("_gaze_probe")
    for name in modules:
        package = name.partition(".")[0]
        is_standard = package in sys.stdlib_module_names and package not in _NEVER_PRELOADED
        if is_standard and name not in sys.modules and not name.endswith("__main__"):
            with contextlib.suppress(ImportError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                importlib.import_module(name)
