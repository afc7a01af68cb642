"""What was learned from a file is reused while all that it rests on is unchanged, and only then."""

import random
import shutil

import pytest
from support import write_files

from gaze.languages.detection import languages_of
from gaze.project.discovery import open_project

# Each switch changes what is found in another file than its own, or moves its lines.
PYTHON = {
    "pyproject.toml": ("", ["", "[tool.coverage.report]\nexclude_also = ['pong']\n"]),
    "README.md": (
        "",
        ["Hello.\n", "`ping` returns a value.\n", "`Shop.add` logs, for debugging.\n"],
    ),
    "shop/__init__.py": ("", ["", "from shop.store import ping\n"]),
    "shop/base.py": (
        ["", "# A comment.\n\n", "# \udcff\n"],
        "class Base",
        ["", "(Exception)"],
        ":\n    def save(self, n):\n        ",
        ["self.saved = n", "self.saved = n  # gaze: ignore", "print(n)", "print(n"],
        "\n",
    ),
    "shop/store.py": (
        ["", "# A comment.\n"],
        "from shop.base import Base\nclass Shop(Base):\n    def add(self, n):\n"
        "        self._last = n\n        self.save(n + 1)\n"
        "def ping():\n    pong = 1\n    return pong\n",
    ),
}
GO = {
    "go.mod": ("module example.com/", ["shop", "store"], "\n"),
    "README.md": ("", ["Hello.\n", "`Ping` returns a value.\n"]),
    "base.go": (
        ["", "// A comment.\n\n"],
        'package shop\nimport "os"\ntype Shop struct{ n int }\nfunc (s *Shop) save(n int) {\n',
        ["s.n = n", "s.n++", "os.Remove(name(/* a */ n))", "os.Remove(name(/* b */ n))", "s.n ="],
        "\n}\n",
    ),
    "store.go": (
        ["", "// A comment.\n"],
        "package shop\nfunc (s *Shop) Add(n int) { s.save(n + 1) }\nfunc Ping() int { return 1 }\n",
    ),
}


class EveryLineRan:
    def executed_lines(self):
        return dict.fromkeys(PYTHON, frozenset(range(20)))


def write(root, template, chosen):
    for file, pieces in template.items():
        text = "".join(
            each if isinstance(each, str) else chosen.get((file, number), each[0])
            for number, each in enumerate(pieces)
        )
        (root / file).parent.mkdir(exist_ok=True)
        (root / file).write_bytes(text.encode(errors="surrogateescape"))


def learned(root, keeps_facts=True):
    [language] = languages_of(open_project([str(root)]), keeps_facts)
    analysis = language.analyze(with_probes=True)
    is_python = language.name == "python"
    counts = is_python and language.count_lines(analysis.functions, EveryLineRan())
    return analysis, language.mutants(None), counts


def stamps(root):
    return {path.name: path.stat().st_ino for path in (root / ".gaze/facts").iterdir()}


@pytest.mark.parametrize("template", [PYTHON, GO], ids=["python", "go"])
def test_after_each_of_a_series_of_random_edits_the_facts_are_the_cold_ones(tmp_path, template):
    chance, chosen, seen = random.Random(15), {}, set()
    switches = [
        ((file, number), each)
        for file, pieces in template.items()
        for number, each in enumerate(pieces)
        if isinstance(each, list)
    ]
    for _ in range(60):
        switch, options = chance.choice(switches)
        chosen[switch] = chance.choice(options)
        write(tmp_path, template, chosen)
        cold = learned(tmp_path, keeps_facts=False)
        assert learned(tmp_path) == cold, chosen
        seen.add(repr(cold))
    assert len(seen) > 10


def test_facts_outlast_other_edits_but_neither_damage_nor_a_copy(tmp_path):
    root, copy = tmp_path / "project", tmp_path / "copy"
    root.mkdir()
    write(root, PYTHON, {})
    cold = learned(root, keeps_facts=False)
    assert not (root / ".gaze").exists()
    learned(root)
    before = stamps(root)
    write_files(root, {"README.md": "See `other()`.\n", "test_shop.py": "def test_a(): pass\n"})
    assert learned(root) == cold
    assert stamps(root) == before

    shutil.copytree(root, copy)
    copied = stamps(copy)
    assert learned(copy) == cold
    assert stamps(copy).items().isdisjoint(copied.items())

    for damaged in (lambda data: data.replace(b"n + 1", b"n + 2"), lambda data: data[::-1]):
        for path in (root / ".gaze/facts").iterdir():
            path.write_bytes(damaged(path.read_bytes()))
        assert learned(root) == cold


def test_an_inferred_verdict_follows_the_lines_and_the_code_of_its_test(make_project):
    shop = "def fill(box):\n    return f'{box.append(1)}'\n"
    test = "import shop\ndef test_fill():\n    box = []\n    shop.fill(box)\n    assert {}\n"
    project = make_project({"shop.py": shop})

    def found(text, *flags):
        project.write({"test_shop.py": text})
        [function] = project.check(*flags).json["functions"]
        sites = (site for effect in function["effects"] for site in effect["sites"])
        [site] = (each for each in sites if each["evidence"] == "inferred")
        return site["verdict"], site.get("assertion")

    assert found(test.format("box == [1]")) == ("checked", "test_shop.py:5")
    before = stamps(project.root)
    assert found("# Moved.\n" + test.format("box == [1]")) == ("checked", "test_shop.py:6")
    assert stamps(project.root)["python-credits"] == before["python-credits"]
    assert found(test.format("True")) == ("unchecked", None)
