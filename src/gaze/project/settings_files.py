"""Reads settings files into plain data."""

import re
import tomllib
from pathlib import Path
from typing import Any

from gaze.model.errors import GazeError
from gaze.project.limits import (
    DATA_DEPTH,
    SETTINGS_BYTES,
    TooDeepError,
    TooLargeError,
    read_limited,
)

_TOML_NAME = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# tomllib's time and memory grow with the square of the number of names in a key.
_LONG_TOML_KEY = rf"(?m)(?:^|[\[{{,])[ \t]*+(?:{_TOML_NAME}[ \t]*+\.[ \t]*+){{{DATA_DEPTH}}}"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = _read(path).decode("utf-8-sig")
        if re.search(_LONG_TOML_KEY, text):
            raise TooDeepError(DATA_DEPTH)
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise GazeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (TooDeepError, RecursionError):
        raise GazeError(
            f"{path} is nested too deeply: over {DATA_DEPTH} levels. Write the keys out plainly."
        ) from None
    except ValueError as error:
        raise GazeError(f"{path} is not valid TOML: {error}. Correct it there.") from error


def read_yaml(path: Path) -> object:
    """Every value is text, or None: the type of its key says what it means."""
    from gaze.project.yaml_text import load_yaml  # Slow to import, and most projects have no YAML.

    return load_yaml(_read(path), path)


def _read(path: Path) -> bytes:
    try:
        return read_limited(path, SETTINGS_BYTES)
    except OSError as error:
        remedy = "Is it the right file?" if isinstance(error, TooLargeError) else "Check its path."
        raise GazeError(
            f"Cannot read the settings file {path}: {error.strerror}. {remedy}"
        ) from error
