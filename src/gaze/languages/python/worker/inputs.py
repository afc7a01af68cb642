"""Notices the environment variables and modules that the tests ask for."""

import os
import sys
from collections.abc import Callable
from typing import Any


class Inputs:
    """Calls `note` with `$NAME` for a variable, and with the name of a module on its import."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.note = note
        kind = type(os.environ)
        read = kind.__getitem__

        def noting_read(environment: Any, name: Any) -> Any:
            self.note(f"${name}" if isinstance(name, str) else f"${name!r}")
            return read(environment, name)

        kind.__getitem__ = noting_read  # type: ignore[method-assign]
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name.partition(".")[0] not in sys.stdlib_module_names:
            self.note(name)
