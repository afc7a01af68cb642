"""Reads TOML and YAML settings files into plain data, and refuses those that cannot be meant."""

import re
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaze.model.errors import GazeError
from gaze.project.limits import (
    DATA_DEPTH,
    SETTINGS_BYTES,
    YAML_DEPTH,
    YAML_VALUES,
    TooLargeError,
    read_limited,
)

if TYPE_CHECKING:
    import yaml

_LONGEST_BITS = 1000
_TOML_KEY = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# tomllib's time and memory grow with the square of the number of names in a key.
_DEEP_TOML_KEY = rf"(?m)(?:^|[\[{{,])[ \t]*+(?:{_TOML_KEY}[ \t]*+\.[ \t]*+){{{DATA_DEPTH}}}"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = _read(path).decode("utf-8-sig")
        if re.search(_DEEP_TOML_KEY, text):
            raise _too_deep(path, DATA_DEPTH)
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise GazeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise GazeError(f"{path} is not valid TOML: {error}. Correct it there.") from error
    except RecursionError:
        raise _too_deep(path, DATA_DEPTH) from None
    _check_values(document, path)
    return document


def _check_values(document: object, path: Path) -> None:
    level, depth = [document], 0
    while nested := [each for each in level if isinstance(each, dict | list | set | tuple)]:
        level = [value for each in nested for value in each]
        level += [value for each in nested if isinstance(each, dict) for value in each.values()]
        depth += 1
        if depth > DATA_DEPTH:
            raise _too_deep(path, DATA_DEPTH)
        # A long enough hexadecimal number is one that Python refuses even to print.
        if any(isinstance(each, int) and each.bit_length() > _LONGEST_BITS for each in level):
            raise GazeError(f"{path} holds a number of over {_LONGEST_BITS} bits. Quote it.")


def read_yaml(path: Path) -> object:
    import yaml  # Slow to import, and most projects have no YAML settings.

    content = _read(path)
    try:
        _check_size(content, path)
        _check_nodes(yaml.compose(content, yaml.SafeLoader), path)
        document = yaml.safe_load(content)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise GazeError(f"{path}{line} is not valid YAML: {cause}. Correct it there.") from error
    except yaml.YAMLError as error:
        raise GazeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, LookupError, AttributeError) as error:
        # PyYAML lets these out for a date that does not exist or a value that defies its tag.
        raise GazeError(f"{path} holds a value that cannot be read: {error}. Quote it.") from error
    _check_values(document, path)
    return document


def _read(path: Path) -> bytes:
    try:
        return read_limited(path, SETTINGS_BYTES)
    except OSError as error:
        remedy = "Is it the right file?" if isinstance(error, TooLargeError) else "Check its path."
        raise GazeError(
            f"Cannot read the settings file {path}: {error.strerror}. {remedy}"
        ) from error


def _check_size(content: bytes, path: Path) -> None:
    """Stop reading at a limit: PyYAML's time grows with the square of the nesting."""
    import yaml

    depth = 0
    for count, event in enumerate(yaml.parse(content, yaml.SafeLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        _check_limits(count, depth, path)


def _check_nodes(document: "yaml.Node | None", path: Path) -> None:
    """Follow aliases as loading would, so that a runaway one is met before it is expanded."""
    import yaml

    pending = [(document, 0)]
    count = 0
    while pending:
        node, depth = pending.pop()
        count += 1
        _check_limits(count, depth, path)
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            _refuse_duplicate_keys(node, path)
            pending += [(part, depth + 1) for pair in node.value for part in pair]


def _refuse_duplicate_keys(mapping: "yaml.MappingNode", path: Path) -> None:
    """PyYAML would silently keep the last, which can drop a gate."""
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        if not isinstance(key.value, str):
            continue
        line = key.start_mark.line + 1
        if key.value in lines:
            raise GazeError(
                f"{path}: `{key.value}` is given twice, on lines {lines[key.value]} and {line}. "
                "Keep one."
            )
        lines[key.value] = line


def _check_limits(count: int, depth: int, path: Path) -> None:
    if depth > YAML_DEPTH:
        raise _too_deep(path, YAML_DEPTH)
    if count > YAML_VALUES:
        raise GazeError(
            f"{path} holds too many values: over {YAML_VALUES:,}, with its aliases expanded. "
            "Write the keys out plainly."
        )


def _too_deep(path: Path, limit: int) -> GazeError:
    return GazeError(
        f"{path} is nested too deeply: over {limit} levels. Write the keys out plainly."
    )
