"""Drafts, diffs and writing, with no test run."""

import ast
import random
import subprocess

import pytest

from gaze.fix.apply import apply
from gaze.fix.diff import unified_diff
from gaze.fix.edits import Draft, LineEdit, Proposal
from gaze.fix.python.folding import folded
from gaze.model.errors import GazeError


def test_any_diff_applies_and_gives_the_draft(tmp_path):
    chance, originals, proposals = random.Random(1), {}, []
    for number in range(60):
        file, ending = f"test {number}.py", chance.choice(["\n", "\r\n"])
        size = chance.randrange(1, 30)
        text = "".join(f"line {n % 4}{ending}" for n in range(size))
        originals[file] = text.removesuffix(ending * (number % 3 == 0)).encode()
        (tmp_path / file).write_bytes(originals[file])
        for edit in range(chance.randrange(1, 6)):
            line = chance.randint(1, size)
            removed = chance.randint(0, min(2, size - line + 1))
            new = f"new {edit} \udce9{ending}" * chance.randint(1, 2)
            proposals.append(Proposal(file, (LineEdit(line, removed, new),)))
    draft = Draft(originals, proposals)
    command = ["git", "apply", "--whitespace=nowarn"]
    subprocess.run(command, cwd=tmp_path, input=unified_diff(draft), check=True)
    assert {file: (tmp_path / file).read_bytes() for file in originals} == draft.files


def test_a_shared_edit_is_made_once_and_a_clashing_proposal_not_at_all():
    shared = LineEdit(1, 1, "x = f()\n")
    first, second = (Proposal("t", (shared, LineEdit(2, 0, f"{n}\n"))) for n in "ab")
    draft = Draft({"t": b"f()\n"}, [first, Proposal("t", (LineEdit(1, 1, "g()\n"),)), second])
    assert draft.files == {"t": b"x = f()\na\nb\n"}
    assert [draft.at(f"t:{n}") for n in (1, 2, 3)] == [[first, second], [first], [second]]


def test_no_file_is_written_if_one_has_changed(tmp_path):
    originals = {"a.py": b"a\n", "b.py": b"b\n"}
    draft = Draft(originals, [Proposal(file, (LineEdit(2, 0, "new\n"),)) for file in originals])
    (tmp_path / "a.py").write_bytes(b"a\n")
    (tmp_path / "a.py").chmod(0o750)
    (tmp_path / "b.py").write_bytes(b"edited\n")
    with pytest.raises(GazeError, match=r"b\.py changed meanwhile"):
        apply(tmp_path, draft)
    assert [(tmp_path / file).read_bytes() for file in originals] == [b"a\n", b"edited\n"]
    (tmp_path / "b.py").write_bytes(b"b\n")
    apply(tmp_path, draft)
    assert (tmp_path / "a.py").read_bytes() == b"a\nnew\n"
    assert (tmp_path / "a.py").stat().st_mode & 0o777 == 0o750


def test_folding_never_changes_what_a_line_means():
    chance = random.Random(2)

    def value(depth):
        if not depth or chance.random() < 0.3:
            return chance.choice([1, None, "a, (b", 'it\'s "so" == [', b"\\", "x" * 30])
        items = [value(depth - 1) for _ in range(chance.randrange(4))]
        return chance.choice([items, tuple(items), {str(n): v for n, v in enumerate(items)}])

    forms = ["assert f({0})[0] == {1}", "self.assertIn({1}, x[{0}])"]
    forms.append("assert [a for a in f({0})] == {1}")
    for _ in range(500):
        line = chance.choice(forms).format(repr(value(2)), repr(value(3)))
        text = folded(line, "    ", chance.randrange(30, 90))
        assert ast.dump(ast.parse(f"if x:\n    {text}").body[0].body[0]) == ast.dump(
            ast.parse(line).body[0]
        )


def test_interactive_needs_a_terminal(make_project):
    result = make_project({}).gaze("fix", "--interactive")
    assert (result.status, "needs a terminal" in result.stderr) == (2, True)
