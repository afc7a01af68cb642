"""Adds packages of the standard library to a file's imports, where gofmt would have them."""

import re
from collections.abc import Iterator

from gaze.fix.edits import LineEdit
from gaze.fix.go.syntax import field, imports, items, of_type
from gaze.languages.go.source import Source, first_line, last_line, text

_STANDARD = ("errors", "math", "reflect", "strings", "time")
_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"|`[^`]*`|//.*')


def importing(source: Source, code: str, ending: str) -> Iterator[LineEdit]:
    """Whichever of these edits are made together, the packages end up in order."""
    used = set(re.findall(r"(?<![\w.])(\w+)\.[A-Z]", _TEXT.sub("", code))) - {*imports(source.root)}
    declarations = [each for each in items(source.root) if each.type == "import_declaration"]
    declaration = next((d for d in declarations if '"testing"' in text(d)), declarations[0])
    specs = of_type(declaration, "import_spec")
    anchor = next((spec for spec in specs if field(spec, "path") == '"testing"'), specs[0])
    # gofmt sorts each run of lines.
    group = [anchor]
    for spec in reversed(specs[: specs.index(anchor)]):
        group = [spec, *group] if last_line(spec) + 1 == first_line(group[0]) else group
    for spec in specs[specs.index(anchor) + 1 :]:
        group += [spec] if first_line(spec) == last_line(group[-1]) + 1 else []
    for rank, name in enumerate(_STANDARD, 1):
        if name not in used:
            continue
        later = next((spec for spec in group if field(spec, "path") > f'"{name}"'), None)
        line = first_line(later) if later else last_line(group[-1]) + 1
        yield LineEdit(line, 0, f'\t"{name}"{ending}', rank)
        if items(declaration)[0] == anchor:
            line = first_line(anchor)
            rest = source.raw[anchor.start_byte :].partition(b"\n")[0].decode(errors="replace")
            yield LineEdit(line, 0, f"import ({ending}")
            yield LineEdit(line, 1, f"\t{rest}\n")
            yield LineEdit(line + 1, 0, f"){ending}", len(_STANDARD) + 1)
