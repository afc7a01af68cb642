"""YAML whose values stay as typed. PyYAML would make 56 of `070`, and 3.1 of `3.10`."""

from pathlib import Path
from typing import Any

import yaml

from gaze.model.errors import GazeError
from gaze.project.limits import YAML_DEPTH, YAML_VALUES


def load_yaml(content: bytes, path: Path) -> object:
    try:
        return yaml.load(content, _Loader)
    except _RefusedError as error:
        raise GazeError(f"{path}{error}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise GazeError(f"{path}{line} is not valid YAML: {cause}. Correct it there.") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise GazeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


class _RefusedError(Exception):
    """Its text follows the name of the file."""


class _Loader(yaml.SafeLoader):
    """Stops at a limit as it reads: PyYAML's time grows with the square of the nesting."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._depth = self._values = 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        before, is_alias = self._values, self.check_event(yaml.AliasEvent)
        self._depth += 1
        node = None if self._depth > YAML_DEPTH + 1 else super().compose_node(parent, index)
        self._depth -= 1
        if node is None or (is_alias and node not in self._sizes):  # An alias inside its anchor.
            raise _RefusedError(
                f" is nested too deeply: over {YAML_DEPTH} levels. Write the keys out plainly."
            )
        self._values += self._sizes[node] if is_alias else 1
        self._sizes[node] = self._values - before
        if self._values > YAML_VALUES:
            raise _RefusedError(
                f" holds too many values: over {YAML_VALUES:,}, with its aliases expanded. "
                "Write the keys out plainly."
            )
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML would keep the last of two like keys in silence, which can drop a gate."""
        mapping = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key in (key for key, _ in mapping.value if isinstance(key, yaml.ScalarNode)):
            line = key.start_mark.line + 1
            if key.value in lines:
                raise _RefusedError(
                    f": `{key.value}` is given twice, on lines {lines[key.value]} and {line}. "
                    "Keep one."
                )
            lines[key.value] = line
        return mapping


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)
