"""`gaze fix` on one project that has a weak test of each kind."""

import subprocess
from textwrap import dedent, indent

import pytest
from fix.weak_library import CASES, ENVIRONMENT, FILES
from support import TinyProject


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    """The project, the report, and the files that `patch` makes of the diff."""
    root, copy, scratch = (tmp_path_factory.mktemp(n).resolve() for n in ("lib", "copy", "tmp"))
    project, patched = TinyProject(root, scratch), TinyProject(copy, scratch)
    for each in (project, patched):
        each.write({"pyproject.toml": "", **FILES})
    result = project.gaze("fix", "--format=json", env=ENVIRONMENT)
    assert result.status == 0, str(result)
    assert project.snapshot() == patched.snapshot()
    diff = result.json["diff"].encode()
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=copy, input=diff, check=True)
    return project, result, patched.snapshot()


@pytest.mark.parametrize(
    "body",
    [
        "assert double(4) == 8  # A comment stays.",
        "assert lib.third(1) == pytest.approx(0.33333333)",
        "size = lib.size_of(3)\nassert size is lib.Size.LARGE",
        """\
        result = lib.initials("Ada King")
        assert isinstance(result, list)
        assert result == ["A", "K"]""",
        "with pytest.raises(lib.Empty):\n    lib.first([])",
        "with pytest.raises(KeyError):\n    lib.refuse()",
        'lib.greet("Ada")\nassert capsys.readouterr().out == "Hello, Ada\\n"',
        """\
        callback = Mock()
        lib.notify(callback, 1)
        callback.assert_called_once_with(2, kind="next")""",
        'path = tmp_path / "out.txt"\nlib.save(path)\nassert path.read_text() == "saved"',
        "point = lib.origin()\nassert point.x == 7",
        "counter = Counter()\ncounter.add(5)\nassert counter.total() == 5",
    ],
)
def test_a_test_comes_to_read(fixed, body):
    assert f"):\n{indent(dedent(body), '    ')}\n\n\n" in fixed[2]["tests/test_lib.py"].decode()


def test_a_table_gains_a_column_and_an_unused_import_goes(fixed):
    text = fixed[2]["tests/test_lib.py"].decode()
    assert (
        '@pytest.mark.parametrize("n, expected", [(2, 4), (3, 9)])\n'
        "def test_square(n, expected):\n    assert lib.square(n) == expected\n"
    ) in text
    assert text.startswith("from unittest.mock import Mock\n")


def test_the_style_and_line_endings_of_a_file_are_kept(fixed):
    assert fixed[2]["tests/test_cases.py"] == CASES + b"\r\n\t\tself.assertEqual('A B', loud)\r\n"


def test_nothing_unsteady_or_from_the_machine_is_pinned(fixed):
    project, result, files = fixed
    _, _, body = files["tests/test_lib.py"].decode().partition("must_not_be_pinned")
    assert "==" not in body
    assert "assert isinstance(lib.roll(), int)" in body
    stored = b"".join(p.read_bytes() for p in (project.root / ".gaze").rglob("*") if p.is_file())
    for value in ("htron", "s3cr3t"):
        assert value not in result.stdout + result.stderr + stored.decode("latin-1")


def test_what_is_left_has_a_reason(fixed):
    left = {each["function"]: each["reason"] for each in fixed[1].json["left"]}
    assert left["untested"] == "no test runs it"
    assert {"age", "region", "token", "here", "colours"} <= left.keys()
    # Its only public name changes it.
    assert "no steady value" in left["Queue.put"]


def test_a_fix_names_what_it_closes_and_the_page_shows_it(fixed):
    project, result, _ = fixed
    [fix] = (each for each in result.json["fixes"] if each["functions"] == ["double"])
    text = "    assert double(4) == 8  # A comment stays.\n"
    assert fix["edits"] == [{"line": 10, "removed": 1, "text": text}]
    effect = project.check(env=ENVIRONMENT).effect("double")
    assert (fix["effects"], fix["sites"]) == ([effect["id"]], [effect["sites"][0]["id"]])
    assert "double(4) == 8" in project.gaze("view", "--format=html").stdout
    project.write({"tests/test_cases.py": CASES + b"\r\n"})
    assert "double(4) == 8" not in project.gaze("view", "--format=html").stdout


@pytest.mark.thorough
def test_applied_fixes_kill_mutants_and_leave_no_more_to_do(make_project):
    project = make_project(
        {
            "fee.py": """
                def fee(n):
                    if n < 0:
                        status = n + 4
                        raise SystemExit(status)
                    return n + 2
            """,
            "test_fee.py": """
                import pytest
                from fee import fee

                def test_fee():
                    fee(5)
                    with pytest.raises(SystemExit):
                        fee(-1)
            """,
        }
    )
    result = project.gaze("fix", "--mutants", "--apply", "--format=json")
    assert result.json["after"] > result.json["before"], str(result)
    text = (project.root / "test_fee.py").read_text()
    assert "assert fee(5) == 7" in text
    assert text.endswith(" as excinfo:\n        fee(-1)\n    assert excinfo.value.code == 3\n")
    assert project.gaze("mutate", "--format=json").json["summary"]["score"] == result.json["after"]
    again = project.gaze("fix")
    assert (again.stdout, again.stderr) == ("", "Contract coverage: 100.0%. Nothing to change.\n")


def test_a_spent_budget_still_closes_the_riskiest_gap(make_project):
    project = make_project(
        {
            "fee.py": """
                def plain(n):
                    return n + 2

                def risky(n):
                    return n + 1 if n > 0 and n < 9 else n
            """,
            "test_fee.py": """
                from fee import plain, risky

                def test_plain():
                    assert plain(1)

                def test_risky():
                    assert risky(1)
            """,
        }
    )
    project.check()
    report = project.gaze("fix", "--format=json", "--budget=1ms").json
    assert [each["functions"] for each in report["fixes"]] == [["risky"]]
    assert [(each["function"], each["reason"]) for each in report["left"]] == [
        ("plain", "the budget ran out before it was tried")
    ]
