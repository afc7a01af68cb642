"""Whatever follows `gaze:` in a comment, it can only take mutants away."""

import random

import pytest

from gaze.languages.detection import languages_of
from gaze.model.project import Project
from gaze.model.settings import Settings

WORDS = ["ignore", "ignore-start", "ignore-end"] * 3 + ["incidental", "ignore-", "", "é"]
TAILS = ["", "", " numbers", " [numbers, é", " -- why", ",,", "\t\f", "\u2028", " */ # //"]
CODE = {
    "a.py": ("#", "import a\ndef f(n):\n  g(2,\n    3)\n  if n > 4:\n    return 5\nX = 6"),
    "a.go": ("//", "package a\nfunc f(n int) {\ng(2,\n3)\nif n > 4 {\nn++\n}\n}\nvar X = 6"),
}


@pytest.mark.parametrize("file", CODE)
def test_random_directives_never_crash_add_or_rename_a_mutant(tmp_path, file):
    dice, (opening, code) = random.Random(3), CODE[file]
    (tmp_path / "go.mod").write_text("module a\n")

    def found(text):
        (tmp_path / file).write_bytes(text.encode())
        [language] = languages_of(Project(tmp_path, Settings(), (file, "go.mod")))
        made = language.mutants(frozenset(["numbers", "comparison", "increment"]))
        assert all(0 < (each.line or 1) <= text.count("\n") + 1 for each in made.diagnostics)
        return {each.id for each in made.mutants}

    def commented(line):
        comment = f"{opening} gaze: {dice.choice(WORDS)}{dice.choice(TAILS)}"
        return dice.choice([line] * 6 + [f"{line} {comment}", f"{comment}\n{line}"])

    everything, sizes = found(code), set()
    for _ in range(100):
        kept = found(dice.choice(["\n", "\r\n"]).join(map(commented, code.split("\n"))))
        assert kept <= everything
        sizes.add(len(kept))
    assert len(sizes) > 3
