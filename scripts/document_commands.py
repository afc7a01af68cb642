"""Prints docs/commands.md from the code. Run it with a Python that has this checkout's Gaze:

.venv/bin/python scripts/document_commands.py > docs/commands.md
"""

import inspect
import re
from collections import defaultdict

import click

from gaze.cli.main import cli as gaze
from gaze.compat.gazepy.main import cli as gazepy
from gaze.compat.gooze.main import cli as gooze

INTRODUCTION = """\
# Commands

Every command and option of [`gaze`](#gaze), [`gazepy`](#gazepy) and [`gooze`](#gooze). Each also
takes `-h` and `--help`. An option that several commands share is described once, in a table after
the commands of its program.

Generated from the code by `.venv/bin/python scripts/document_commands.py > docs/commands.md`."""


def contexts(command, parent=None):
    """Of the command and of all below it."""
    context = click.Context(command, parent, command.name)
    yield context
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from contexts(command.get_command(context, name), context)


def options(context):
    """The spelling and the help of each."""
    records = (
        option.get_help_record(context)
        for option in context.command.params
        if isinstance(option, click.Option) and not option.hidden
    )
    # A range such as [x>=0] says little here, and the error for a bad value gives it.
    return [(flags, re.sub(r"  \[[\d.<=]*x[\d.<>=]+]$", "", text)) for flags, text in records]


def flag(record):
    """Its first long spelling, if it has one."""
    spellings = re.findall(r"(?<!\S)-[\w-]+", record[0])
    return max(spellings, key=lambda spelling: spelling.startswith("--"))


def prose(text):
    return re.sub(r"([\\*_<|\[])", r"\\\1", text.replace("\b\n", ""))


def table(records):
    rows = [
        "| `{}` | {} |".format(flags.replace("|", r"\|"), prose(text)) for flags, text in records
    ]
    return "\n".join(["| Option | Meaning |", "|---|---|", *rows]) if rows else ""


def describe(context, shared):
    usage = " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
    records = options(context)
    names = [flag(each) for each in records if each in shared]
    yield f"{'###' if context.parent else '##'} {context.command_path}"
    yield f"`{usage}`"
    yield prose(inspect.cleandoc(context.command.help or "").partition("\f")[0])
    yield table(each for each in records if each not in shared)
    if names:
        yield "Shared options: " + ", ".join(f"`{name}`" for name in names) + "."


def shared_options(program):
    """For each flag, its commonest description, if more than one command has that."""
    uses = defaultdict(list)
    for context in contexts(program):
        for record in options(context):
            uses[flag(record)].append(record)
    commonest = ((max(each, key=each.count), each) for _, each in sorted(uses.items()))
    return [record for record, each in commonest if each.count(record) > 1]


def blocks():
    yield INTRODUCTION
    for program in (gaze, gazepy, gooze):
        shared = shared_options(program)
        for context in contexts(program):
            yield from describe(context, shared)
        yield f"### Shared options of {program.name}"
        yield table(shared)


print("\n\n".join(filter(None, blocks())))
