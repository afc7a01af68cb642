"""Maps the file names that code carries to the project's files."""

import os
import sys

from .channel import Message
from .startup import COPY, ORIGIN


class Files:
    def __init__(self, config: Message) -> None:
        self.root = os.environ[COPY]
        self.scratch: str = config["scratch"]
        self.sources = frozenset(config["sources"])
        self.code = self.sources.union(config["tests"])
        self.bypassed: set[str] = set()
        """Sources that were loaded from the user's checkout, where no edit is made."""
        self._origin = os.environ[ORIGIN]
        self._is_redirected = config.get("is_redirected")
        self._relative: dict[str, str | None] = {}

    def relative(self, filename: str) -> str | None:
        """The path from the project root, or None for a file that is not the project's."""
        if filename not in self._relative:
            self._relative[filename] = self._resolve(filename)
        return self._relative[filename]

    def source(self, filename: str) -> str | None:
        relative = self.relative(filename)
        return relative if relative in self.sources else None

    def _resolve(self, filename: str) -> str | None:
        if filename.startswith("<") or "/site-packages/" in filename or "/lib/python3" in filename:
            return None
        real = os.path.realpath(os.path.join(self.root, filename))
        if real.startswith(self.root + "/"):
            return real[len(self.root) + 1 :]
        if real.startswith(self._origin + "/") and real[len(self._origin) + 1 :] in self.sources:
            if self._is_redirected:
                return real[len(self._origin) + 1 :]
            self.bypassed.add(real[len(self._origin) + 1 :])
        return None


def module_files() -> list[str]:
    # Read from the namespace, because asking a lazy module for an attribute would import it.
    modules = [module for module in list(sys.modules.values()) if type(module) is type(sys)]
    paths = (module.__dict__.get("__file__") for module in modules)
    return [path for path in paths if isinstance(path, str)]


def outside_libraries(files: Files) -> list[str]:
    """The real paths of the imported modules that are neither the project's nor Python's own."""
    standard = os.path.dirname(os.__file__) + "/"
    return sorted(
        os.path.realpath(path)
        for path in module_files()
        if "site-packages" in path or not (path.startswith(standard) or files.relative(path))
    )
