"""Builds the settings from `[tool.gaze]`, `.gaze.yaml`, the environment and flags, in that order.

Each source becomes a flat table of dotted keys. The keys come from the structs in
`gaze.model.settings`, so one that is added there needs nothing here.
"""

import math
import os
import re
import reprlib
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_origin

import msgspec

from gaze.model.errors import GazeError
from gaze.model.settings import Section, Settings
from gaze.project.settings_files import read_toml, read_yaml
from gaze.project.stray_settings import (
    SETTINGS_FILES,
    refuse_misnamed_file,
    refuse_misnamed_section,
    refuse_misnamed_variable,
)

Schema = TypeVar("Schema", bound=Section)

_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = r"(\d+(?:\.\d+)?)\s*(ms|s|m|h)\s*"
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_PLAIN_WORDS = {
    "`int`": "a whole number",
    "`int | null`": "a whole number",
    "`float`": "a number",
    "`float | null`": "a number",
    "`str`": "text",
    "`str | null`": "text",
    "`bool`": "true or false",
    "`array`": "a list",
}


def load_settings(root: Path, config: Path | None = None) -> Settings:
    """The settings of the project at `root`. `config` is read in place of its `.gaze.yaml`."""
    values: dict[str, object] = {}
    origins: dict[str, str] = {}
    for origin, layer in _layers(root, config):
        for key, value in layer.items():
            values[key] = _checked(Settings, key, value, origin)
            origins[key] = origin
    return _applied(Settings(), values, origins)


def override(settings: Settings, flags: Mapping[str, object]) -> Settings:
    """Put flags, named by dotted key, over the settings. None means that a flag was not given."""
    origin = "The command line"
    values = {
        key: _checked(Settings, key, value, origin)
        for key, value in flags.items()
        if value is not None
    }
    python = values.get("run.python")
    if isinstance(python, str) and Path(python).exists():
        # A flag's path starts at the working directory, where a setting's starts at the root.
        values["run.python"] = str(Path(python).absolute())
    return _applied(settings, values, dict.fromkeys(values, origin))


def load_foreign(defaults: Schema, file: Path, prefix: str, flags: Mapping[str, object]) -> Schema:
    """Another tool's settings: its YAML file if there is one, then its variables, then flags."""
    schema, name = type(defaults), str(file)
    refuse_misnamed_file([file], setting_types(schema))
    layers = [(name, _flattened(schema, read_yaml(file), "", name))] if file.exists() else []
    settings = defaults
    for origin, layer in (*layers, *_variables(schema, prefix), ("The command line", flags)):
        for key, value in layer.items():
            settings = _replaced(settings, key, _checked(schema, key, value, origin))
    return settings


@cache
def setting_types(section: type[Section] = Settings) -> dict[str, Any]:
    """The type of every setting, by dotted key."""
    types = {}
    for field in msgspec.structs.fields(section):
        if isinstance(field.type, type) and issubclass(field.type, Section):
            inner = setting_types(field.type)
            types.update({f"{field.name}.{key}": kind for key, kind in inner.items()})
        else:
            types[field.name] = field.type
    return types


def _layers(root: Path, config: Path | None) -> Iterator[tuple[str, dict[str, object]]]:
    files = [root / "pyproject.toml"] if (root / "pyproject.toml").is_file() else []
    proper = [root / name for name in SETTINGS_FILES]
    own = [config] if config else list(filter(os.path.lexists, proper))
    if not config:
        refuse_misnamed_file(proper, setting_types())
        refuse_misnamed_section(root)
    if len(own) > 1:
        raise GazeError(f"{root} has both {' and '.join(SETTINGS_FILES)}. Keep one.")
    for file in files + own:
        document = _gaze_table(file) if file.suffix.lower() == ".toml" else read_yaml(file)
        yield str(file), _flattened(Settings, document, "", str(file))
    yield from _variables(Settings, "GAZE_")


def _variables(schema: type[Section], prefix: str) -> Iterator[tuple[str, dict[str, object]]]:
    keys = {prefix + key.replace(".", "_").upper(): key for key in setting_types(schema)}
    refuse_misnamed_variable(prefix, keys)
    for variable, key in keys.items():
        if text := os.environ.get(variable, "").strip():
            yield variable, {key: _from_text(schema, key, text, variable)}


def _gaze_table(file: Path) -> object:
    document = read_toml(file)
    tools = document.get("tool")
    if isinstance(tools, dict) and "gaze" in tools:
        return tools["gaze"]
    return None if file.name == "pyproject.toml" else document


def _flattened(
    schema: type[Section], section: object, prefix: str, origin: str
) -> dict[str, object]:
    if section is None:
        return {}
    if not isinstance(section, dict):
        what = f"`{prefix[:-1]}`" if prefix else "the settings"
        example = next(key for key in setting_types(schema) if key.startswith(prefix))
        raise GazeError(
            f"{origin}: {what} must be a table of keys, such as `{example}`, not {_shown(section)}."
        )
    flat: dict[str, object] = {}
    for name, value in section.items():
        key = prefix + str(name).replace("-", "_")
        if key in setting_types(schema):
            entries = {} if value is None else {key: value}
        elif key in _section_names(schema):
            entries = _flattened(schema, value, key + ".", origin)
        else:
            raise _unknown_key(schema, key, origin)
        if repeated := entries.keys() & flat.keys():
            raise GazeError(f"{origin}: `{min(repeated)}` is given twice. Keep one.")
        flat.update(entries)
    return flat


def _section_names(schema: type[Section]) -> set[str]:
    return {key[: dot.start()] for key in setting_types(schema) for dot in re.finditer(r"\.", key)}


def _unknown_key(schema: type[Section], key: str, origin: str) -> GazeError:
    from difflib import SequenceMatcher

    def likeness(known: str) -> tuple[float, float]:
        # The last name counts first, which also finds a right key in the wrong section.
        names = key.lower().rpartition(".")[2], known.rpartition(".")[2]
        return SequenceMatcher(None, *names).ratio(), SequenceMatcher(None, key, known).ratio()

    key = key[:100]
    known = sorted({*setting_types(schema), *_section_names(schema)})
    nearest = max(known, key=likeness)
    if likeness(nearest)[0] >= 0.6:
        return GazeError(f"{origin}: unknown key `{key}`. Did you mean `{nearest}`?")
    section = key.rpartition(".")[0]
    siblings = [name for name in known if name.rpartition(".")[0] == section] or known
    return GazeError(f"{origin}: unknown key `{key}`. Use one of: {', '.join(siblings)}.")


def _from_text(schema: type[Section], key: str, text: str, origin: str) -> object:
    if get_origin(setting_types(schema)[key]) is not tuple:
        return text
    try:
        words = shlex.shlex(text, posix=True)
        words.whitespace_split = True
        words.escape = words.commenters = ""  # Regular expressions need their `\` and `#`.
        return list(words)
    except ValueError as error:
        raise _bad_value(schema, key, text, origin, error) from error


def _checked(schema: type[Section], key: str, value: object, origin: str) -> object:
    if key not in setting_types(schema):
        raise _unknown_key(schema, key, origin)
    try:
        checked = _converted(value, setting_types(schema)[key])
        if key.endswith("timeout"):
            return seconds_of(checked)
        if key in ("paths.exclude", "paths.not_copied"):
            for pattern in checked:
                _check_pattern(pattern)
    except ValueError as error:
        raise _bad_value(schema, key, value, origin, error) from error
    return checked


def _converted(value: object, kind: Any) -> Any:
    """Text stays text where the key takes it. Otherwise it is a decimal number, or yes or no."""
    with suppress(ValueError):
        return msgspec.convert(value, kind)
    if isinstance(value, str):
        with suppress(ValueError):
            value = _SWITCHES[word] if (word := value.lower()) in _SWITCHES else float(word)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return msgspec.convert(value, kind, strict=False)


def _shown(value: object) -> str:
    try:
        return reprlib.repr(value)
    except ValueError:
        return "a number too long to print"


def _bad_value(
    schema: type[Section], key: str, value: object, origin: str, error: ValueError
) -> GazeError:
    kind = msgspec.inspect.type_info(setting_types(schema)[key])
    remedy = re.sub(r", got `\w+`| - at `.*", "", str(error))
    if isinstance(kind, msgspec.inspect.LiteralType):
        remedy = "Expected " + " or ".join(map(str, kind.values))
    for name, words in _PLAIN_WORDS.items():
        remedy = remedy.replace(name, words)
    return GazeError(f"{origin}: `{key}` cannot be {_shown(value)}. {remedy}.")


def _check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(
            f"{pattern!r} is not a regular expression ({error}). For a glob's `*`, write `.*`"
        ) from error


def seconds_of(duration: float | str) -> float:
    """A number of seconds, or a duration as Go writes it: `30s`, `1m30s`."""
    text = str(duration).strip()
    if re.fullmatch(f"(?:{_DURATION_PART})+", text):
        parts = re.findall(_DURATION_PART, text)
        seconds = sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in parts)
    else:
        seconds = float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else 0
    if not 0 < seconds < math.inf:
        raise ValueError("Expected a duration above zero, such as 30, 500ms, 30s or 1m30s")
    return seconds


def _applied(base: Settings, values: dict[str, object], origins: dict[str, str]) -> Settings:
    settings = base
    for key, value in values.items():
        settings = _replaced(settings, key, value)
    thresholds = settings.classification.thresholds
    if thresholds.incidental >= thresholds.contractual:
        section = "classification.thresholds"
        places = sorted({origin for key, origin in origins.items() if key.startswith(section)})
        raise GazeError(
            f"{' and '.join(places)}: `{section}.incidental` ({thresholds.incidental}) must be "
            f"below `{section}.contractual` ({thresholds.contractual}). Change one of them."
        )
    return settings


def _replaced(section: Any, key: str, value: object) -> Any:
    name, _, rest = key.partition(".")
    new = _replaced(getattr(section, name), rest, value) if rest else value
    return msgspec.structs.replace(section, **{name: new})
