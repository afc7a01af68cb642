"""Prints the public surface, one promise a line. After adding to it, run:

.venv/bin/python tests/library/surface.py > tests/library/fixtures/surface.txt
"""

import inspect
import re
from enum import Enum
from typing import get_args

import click
import msgspec

import gaze
from gaze.cli.main import cli as gaze_cli
from gaze.compat.gazepy.main import cli as gazepy_cli
from gaze.compat.gooze.main import cli as gooze_cli
from gaze.model.exit_status import ExitStatus
from gaze.project.settings import setting_types


def command_line(command, path):
    yield path
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            yield f"{path} {'ARGUMENTS' if parameter.nargs == -1 else 'ARGUMENT'}"
            continue
        values = getattr(parameter.type, "choices", ["VALUE"])
        for flag in (*parameter.opts, *parameter.secondary_opts):
            uses = [flag] if parameter.is_flag else [f"{flag}={value}" for value in values]
            yield from (f"{path} {use}" for use in uses)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from command_line(command.get_command(context, name), f"{path} {name}")


def short(annotation):
    """Without the modules, which are private."""
    return re.sub(r"(\w+\.)+", "", inspect.formatannotation(annotation))


def members(kind):
    """Of a type, and of every type that it leads to."""
    for argument in get_args(kind):
        yield from members(argument)
    if isinstance(kind, type) and issubclass(kind, Enum):
        yield from (f"value {kind.__name__} {member.value}" for member in kind)
    elif isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        for field in msgspec.structs.fields(kind):
            yield f"field {kind.__name__}.{field.name}: {short(field.type)}"
            yield from members(field.type)


def library():
    for name in gaze.__all__:
        yield f"name gaze.{name}"
        public = getattr(gaze, name)
        yield from members(public)
        if inspect.isfunction(public):
            signature = inspect.signature(public)
            yield f"result of gaze.{name}: {short(signature.return_annotation)}"
            for each in signature.parameters.values():
                spelling = re.sub(r"(\w+\.)+", "", str(each))
                yield f"parameter of gaze.{name}, {each.kind.description}: {spelling}"


def surface():
    lines = {*library(), *members(ExitStatus), *(f"setting {key}" for key in setting_types())}
    for program in (gaze_cli, gazepy_cli, gooze_cli):
        lines.update(command_line(program, f"command {program.name}"))
    return lines


if __name__ == "__main__":
    print("\n".join(sorted(surface())))
