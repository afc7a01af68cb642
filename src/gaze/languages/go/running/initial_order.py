"""Which package-level variables may be read before their turn to be initialised.

Go orders variables by what their values mention, and cannot see a call through an interface. Such
code works if the compiler has filled the variable in already, which it cannot do for a switch.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from gaze.languages.go.operators.change import part, parts
from gaze.languages.go.source import Source, descendants, text

_WORDS = re.compile(r"\b[^\W\d]\w*")
_NAMING = ("var_spec", "const_spec", "type_spec", "type_alias", "function_declaration")


def read_early(package: Iterable[Source]) -> set[str]:
    """Going by names alone, so it may hold more."""
    mentions: dict[str, set[str]] = defaultdict(set)
    methods: dict[str, set[str]] = defaultdict(set)
    turns: dict[str, int] = {}
    callers: list[tuple[int, set[str]]] = []
    roots = (source.root for source in sorted(package, key=lambda source: source.file))
    pending = [node for root in roots for node in parts(root)][::-1]
    turn = 0
    while pending:
        node, turn = pending.pop(), turn + 1
        if node.type == "method_declaration":
            names = descendants(part(node, "receiver"))
            owner = next((text(each) for each in names if each.type == "type_identifier"), "")
            methods[owner].update(_WORDS.findall(text(node)))
        elif node.type in _NAMING:
            words = set(_WORDS.findall(text(node)))
            for name in map(text, node.children_by_field_name("name")):
                mentions[name] |= words
                turns |= {name: turn} if node.type == "var_spec" and name != "_" else {}
            inner = descendants(node) if node.type == "var_spec" else ()
            if any(each.type == "call_expression" for each in inner):
                callers.append((turn, words))
        else:
            pending += reversed(parts(node))
    mentions.pop("_", None)
    early: set[str] = set()
    for turn, words in callers:
        hidden = _reached(words, mentions, methods) - _reached(words, mentions)
        for name in hidden & turns.keys():
            needed = _reached({name}, mentions) & turns.keys()
            early |= needed if any(turns[each] > turn for each in needed) else set()
    return early


def _reached(start: set[str], *graphs: Mapping[str, set[str]]) -> set[str]:
    found, last = set(start), start
    while last:
        last = {word for graph in graphs for name in last for word in graph.get(name, ())} - found
        found |= last
    return found
