"""Makes a file draw from Gaze's source of random numbers, which each test seeds by its name."""

import re

from gaze.languages.go.blocks import mark_of
from gaze.languages.go.source import descendants, parse, text

_IMPORT = re.compile(r'(?:(\w+)\s+)?"math/rand(/v2)?"')
_DRAWS = re.compile(r"(Int|Uint)(31|32|63|64)?[nN]?|(Exp|Norm)?Float(32|64)|Perm|Shuffle")
_OWN_SEED = re.compile(rb"\brand\.Seed\((?![^\n]*time\.Now)")
_INTEGERS = "~int|~int8|~int16|~int32|~int64|~uint|~uint8|~uint16|~uint32|~uint64|~uintptr"
_N = """
func {name}[T {integers}](n T) T {{
	if n <= 0 {{
		return {rand}.N(n)
	}}
	return T({rand}.New(gazeSource{{}}).Uint64N(uint64(n)))
}}
"""


def chooses_its_seed(content: bytes) -> bool:
    return bool(_OWN_SEED.search(content))


def without_source(message: str) -> str:
    """The compiler's complaint, in the terms of the user's own code."""
    return message.replace(".New(gazeSource{})", "")


def seeded(file: str, content: bytes) -> bytes:
    """No line moves."""
    if b'"math/rand' not in content:
        return content
    nodes = list(descendants(parse(content)))
    specs = (_IMPORT.fullmatch(text(node)) for node in nodes if node.type == "import_spec")
    rand = next((found[1] or "rand" for found in specs if found), None)
    uses = [node.parent for node in nodes if node.type == "identifier" and text(node) == rand]
    selectors = [use for use in uses if use and use.type == "selector_expression"]
    if len(selectors) < len(uses):
        return content  # A variable has that name too.
    changed, generic = bytearray(content), f"gazeN{mark_of(file, 'N')}"
    for selector in reversed(selectors):
        name = text(selector.child_by_field_name("field"))
        if name == "N" or _DRAWS.fullmatch(name):
            new = generic if name == "N" else f"{rand}.New(gazeSource{{}}).{name}"
            changed[selector.start_byte : selector.end_byte] = new.encode()
    if generic.encode() in changed:
        changed += _N.format(name=generic, integers=_INTEGERS, rand=rand).encode()
    return bytes(changed)
