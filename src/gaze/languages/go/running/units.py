"""The units of a Go file: what can change without changing what the rest of it does."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from gaze.engine.outline import Body
from gaze.languages.go.blocks import CodeFile, mark_of
from gaze.languages.go.source import first_line, last_line, text

# Directives, the output of examples and the C above `import "C"` only look like comments.
COMMENTS = re.compile(
    rb"""("(?:[^\\"\n]++|\\.)*+"|'(?:[^\\'\n]++|\\.)*+'|`[^`]*+`"""
    rb"""|//(?:go:|line |export |[ \t]*\+build)[^\n]*+"""
    rb"""|//[ \t]*(?i:(?:unordered )?output:)[^\n]*+(?:\s*+//[^\n]*+)*+"""
    rb"""|/\*(?=line |\s*(?i:(?:unordered )?output:))(?>.*?\*/)"""
    rb"""|(?:(?://[^\n]*+|/\*(?>.*?\*/))\s*+)++(?=(?:import[ \t]*)?"C"))"""
    rb"""|//[^\n]*+|/\*.*?\*/""",
    re.DOTALL,
)
# With any other name of the standard library, the code that uses it says which package is meant.
_TELLING_IMPORT = re.compile(r'"(?![a-z/]*\b(rand|template|scanner|pprof)")[a-z][a-z0-9/]*(?<!v2)"')
_RUN_UNCALLED = ("init", "TestMain")


def heading_mark(file: str) -> int:
    """Of the package clause and plain imports, which decide only whether the file compiles."""
    return mark_of(file, "import")


def bodies(code: CodeFile) -> Iterator[Body]:
    source, heading = code.source, heading_mark(code.source.file)
    for node in source.root.named_children:
        if node.type == "package_clause" and _has_own_lines(node, source.raw):
            yield Body(heading, first_line(node), last_line(node))
        elif node.type == "import_declaration" and _has_own_lines(node, source.raw):
            lines = set(range(first_line(node), last_line(node) + 1))
            specs = [s for each in node.named_children for s in (each, *each.named_children)]
            for spec in specs:
                if spec.type == "import_spec" and not _TELLING_IMPORT.fullmatch(text(spec)):
                    lines.discard(first_line(spec))
            yield from (Body(heading, line, line) for line in lines)
    is_test = source.file.endswith("_test.go")
    for function in code.functions:
        node = function.node
        # A test is one unit with its signature, so that adding one changes no other.
        is_whole = is_test and node.type == "function_declaration"
        is_whole = is_whole and function.name.partition("#")[0] not in _RUN_UNCALLED
        has_own_lines = _has_own_lines(node, source.raw)
        first = first_line(node) if is_whole and has_own_lines else first_line(function.body) + 1
        yield Body(function.mark, first, last_line(node) - (not has_own_lines))


def _has_own_lines(node: Node, raw: bytes) -> bool:
    rest = raw[node.end_byte : node.end_byte + 200].partition(b"\n")[0].strip()
    return node.start_point[1] == 0 and (not rest or rest.startswith(b"//"))
