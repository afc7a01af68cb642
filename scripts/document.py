"""Rewrites the generated parts of the manual from the code:

    .venv/bin/python scripts/document.py

A part stands between `<!-- generated: NAME -->` and `<!-- end -->`, and `PARTS` says what makes it.
"""

import ast
import inspect
import json
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import click
import msgspec
from msgspec import inspect as types

from gaze.cli.main import cli as gaze
from gaze.compat.gazepy.main import cli as gazepy
from gaze.compat.gooze.main import cli as gooze
from gaze.compat.schema import OUTPUTS
from gaze.languages.python.operators.catalogue import CATALOGUE
from gaze.model.mutation_report import Estimate
from gaze.model.settings import Section, Settings
from gaze.report.outcomes import OUTCOMES

DOCS = Path(__file__).resolve().parents[1] / "docs"
PART = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def prose(text):
    return re.sub(r"([\\*_<|\[])", r"\\\1", " ".join(text.split()))


def contexts(command, parent=None):
    """Of every command that runs, in the order of the help."""
    context = click.Context(command, parent, command.name)
    if not isinstance(command, click.Group):
        yield context
        return
    for name in command.list_commands(context):
        yield from contexts(command.get_command(context, name), context)


def options_of(context):
    return [p for p in context.command.params if isinstance(p, click.Option) and not p.hidden]


def flag(option):
    return max(option.opts, key=len)


def usage(context):
    pieces = context.command.collect_usage_pieces(context)
    return " ".join([context.command_path, *(each for each in pieces if each != "[OPTIONS]")])


def commands():
    flags = {each.info_name: list(map(flag, options_of(each))) for each in contexts(gaze)}
    runners = [set(each) for each in flags.values() if "--jobs" in each]
    running = [each for each in flags["check"] if all(each in own for own in runners)]
    yield f"The *common options* are {code(running)}."
    for context in contexts(gaze):
        own = flags[context.info_name]
        is_common = set(running) <= set(own)
        listed = ["the common options"] * is_common
        listed += [f"`{each}`" for each in own if not (is_common and each in running)]
        summary = prose(inspect.cleandoc(context.command.help).partition("\n\n")[0])
        yield f"\n**`{usage(context)}`**\n"
        yield summary + (f" Takes {', '.join(listed)}." if listed else "")


def options():
    """Each with its commonest description, and then those of the commands that differ."""
    records = defaultdict(lambda: defaultdict(list))
    for context in contexts(gaze):
        for option in options_of(context):
            spelling, text = option.get_help_record(context)
            # A range such as [x>=0] says little here, and the error for a bad value gives it.
            text = re.sub(r"  \[[\d.<=]*x[\d.<>=]+]$", "", text)
            records[flag(option)][spelling, text].append(context.info_name)
    for _, uses in sorted(records.items()):
        (spelling, text), *others = sorted(uses, key=lambda each: -len(uses[each]))
        yield f"- `{spelling}`: {prose(text)}"
        for other in others:
            spelled = f", it is `{other[0]}`" if other[0] != spelling else ""
            meaning = f": {prose(other[1])}" if other[1] != text else ""
            yield f"  - In {code(uses[other])}{spelled}{meaning}"


def spellings(context):
    return ["/".join(each.opts + each.secondary_opts) for each in options_of(context)]


def stand_ins():
    for program in (gazepy, gooze):
        everywhere = spellings(click.Context(program))
        yield f"- `{program.name}`: {code(everywhere)}"
        for context in contexts(program):
            own = [each for each in spellings(context) if each not in everywhere]
            yield f"  - `{usage(context)}`" + (f": {code(own)}" if own else "")


def docstrings(section):
    """Of the fields, which Python itself does not keep."""
    body = ast.parse(inspect.getsource(section)).body[0].body
    return {
        field.target.id: " ".join(after.value.value.split())
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def keys(section, prefix=""):
    meanings = docstrings(section)
    for field in msgspec.structs.fields(section):
        if isinstance(field.type, type) and issubclass(field.type, Section):
            yield from keys(field.type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, field.default, meanings.get(field.name)


def settings():
    flags = {
        inspect.getclosurevars(option.callback).nonlocals.get("key"): flag(option)
        for context in contexts(gaze)
        for option in options_of(context)
        if inspect.isfunction(option.callback)
    }
    for key, default, meaning in keys(Settings):
        if not meaning and key not in flags:
            raise SystemExit(f"{key} has no flag, so give it a docstring in model/settings.py")
        shown = json.dumps(default)
        # A flag's help gives its default, but for one that turns a setting off.
        is_shown = default not in (None, ()) and (key not in flags or default is True)
        line = f"- `{key}`" + (f" (`{flags[key]}`)" if key in flags else "")
        yield line + f": {meaning}" * bool(meaning) + f" Default: `{shown}`." * is_shown


def structs_in(kind):
    if isinstance(kind, types.StructType):
        yield kind
    for name in ("item_type", "value_type", "type"):
        if inner := getattr(kind, name, None):
            yield from structs_in(inner)
    for inner in getattr(kind, "types", ()):
        yield from structs_in(inner)


def objects(struct, path, seen):
    if struct.cls in seen:
        return
    seen.add(struct.cls)
    omits = struct.cls.__struct_config__.omit_defaults
    names = [each.encode_name + "?" * (omits and not each.required) for each in struct.fields]
    top = "With `--estimate`" if struct.cls is Estimate else "At the top"
    yield f"- {f'In `{path}`' if path else top}: {code(names)}"
    for field in struct.fields:
        for inner in structs_in(field.type):
            yield from objects(inner, f"{path}.{field.encode_name}".lstrip("."), seen)


def fields():
    seen = set()
    for command, kinds in OUTPUTS.items():
        structs = [types.type_info(each) for each in kinds if command != "gazepy"]
        if lines := [line for each in structs for line in objects(each, "", seen)]:
            yield f"\n### gaze {command}\n"
            yield from lines


def findings():
    rules = dict.fromkeys(outcome.rule for outcome in OUTCOMES.values() if outcome.rule)
    for level in ("error", "warning", "note"):
        yield f"- As {level}s: {code(rule.id for rule in rules if rule.level == level)}"


def survivors():
    return (f"- `{operator.name}`: {operator.survivor}" for operator in CATALOGUE)


PARTS = {
    "commands": commands,
    "options": options,
    "stand-ins": stand_ins,
    "settings": settings,
    "fields": fields,
    "findings": findings,
    "survivors": survivors,
}


def regenerated(text):
    def part(found):
        body = "\n".join(PARTS[found[2]]()).strip()
        return f"{found[1]}\n{body}\n\n{found[3]}"

    return PART.sub(part, text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8")
