"""Reads TOML and YAML settings files into plain data, and refuses those that cannot be meant."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaze.model.errors import GazeError

if TYPE_CHECKING:
    import yaml

_MAX_BYTES = 1024 * 1024
_MAX_VALUES = 10_000
_MAX_DEPTH = 20


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(_read(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise GazeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise GazeError(f"{path} is not valid TOML: {error}. Correct it there.") from error
    except RecursionError:
        raise _too_complex(path) from None


def read_yaml(path: Path) -> object:
    import yaml  # Slow to import, and most projects have no YAML settings.

    content = _read(path)
    try:
        _check_size(content, path)
        _check_nodes(yaml.compose(content, yaml.SafeLoader), path)
        return yaml.safe_load(content)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise GazeError(f"{path}{line} is not valid YAML: {cause}. Correct it there.") from error
    except yaml.YAMLError as error:
        raise GazeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, LookupError, AttributeError) as error:
        # PyYAML lets these out for a date that does not exist or a value that defies its tag.
        raise GazeError(f"{path} holds a value that cannot be read: {error}. Quote it.") from error


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise GazeError(
            f"Cannot read the settings file {path}: {error.strerror}. Check its path."
        ) from error
    if len(content) > _MAX_BYTES:
        raise GazeError(f"{path} is over 1 MB, too large for settings. Is it the right file?")
    return content


def _check_size(content: bytes, path: Path) -> None:
    """Stop reading at a limit: PyYAML's time grows with the square of the nesting."""
    import yaml

    depth = 0
    for count, event in enumerate(yaml.parse(content, yaml.SafeLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if count > _MAX_VALUES or depth > _MAX_DEPTH:
            raise _too_complex(path)


def _check_nodes(document: "yaml.Node | None", path: Path) -> None:
    """Follow aliases as loading would, so that a runaway one is met before it is expanded."""
    import yaml

    pending = [(document, 0)]
    budget = _MAX_VALUES
    while pending:
        node, depth = pending.pop()
        budget -= 1
        if budget < 0 or depth > _MAX_DEPTH:
            raise _too_complex(path)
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


def _too_complex(path: Path) -> GazeError:
    return GazeError(
        f"{path} is nested too deeply or holds too many values to be settings. "
        "Write the keys out plainly."
    )
