"""The real server, driven as an editor drives it."""

import re
import shutil
import socket
from pathlib import Path

import pytest
from go_projects import MODULE, expects, go_test
from lsp.editor import Editor
from support import clean_environment

SHOP = (
    "def bill(größe: int) -> dict:\r\n"
    '    """Return the bill."""\r\n'
    '    return {"😀": größe + 1, "<b>[x](y)": größe * 2}\r\n'
    "\r\n\x0c\r\n"
    "def refund(amount: int) -> int:\r\n"
    '    """Return the refund."""\r\n'
    "    return -amount\r\n"
)
TEST = (
    "import shop\r\n\r\n\r\n"
    "def test_bill():\r\n"
    "    result = shop.bill(3)\r\n"
    '    assert result["😀"] == 4\r\n'
)
FILES = {"shop.py": SHOP.encode("utf-8-sig"), "test_shop.py": TEST.encode()}
ALLOW = "run this project's tests"


def editor_of(project, state="state"):
    variables = {
        "XDG_STATE_HOME": str(project.root.parent / state),
        "TMPDIR": str(project.scratch),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    return Editor(project.root, clean_environment(variables))


def test_a_gap_is_shown_followed_fixed_and_gone(make_project):
    project = make_project(FILES, "a shop é")
    project.check()
    since = "# é\r\n" + SHOP.replace('bill."""\r\n', 'bill."""\r\n    größe = abs(größe)\r\n')
    project.write({"shop.py": since.encode("utf-8-sig")})
    with editor_of(project) as editor:
        editor.open("shop.py")
        assert editor.underlined("shop.py") == ["größe * 2", "-amount"]
        slipped, untested = (each["message"] for each in editor.diagnostics("shop.py"))
        assert "no assertion notices `<b>[x](y)` one higher (the function was edited" in slipped
        assert untested == "refund returns a value: no test reaches it"
        assert "Caught by: `test_shop.py::test_bill`" in editor.hover("shop.py", "größe + 1")
        assert "Part: `<b>[x](y)`\n- Missed: one higher" in editor.hover("shop.py", "größe * 2")
        assert editor.hover("shop.py", "def bill") is None

        editor.type("shop.py", "(\r\n" + since.replace('"😀": g', '"😀😀": 0 + g'))
        assert editor.underlined("shop.py") == ["größe * 2", "-amount"]
        editor.type("shop.py", since.replace("return -", "# return -"))
        assert editor.underlined("shop.py") == ["größe * 2"]
        editor.type("shop.py", since)

        editor.choose("shop.py", "größe * 2", ALLOW)
        editor.until_progress("end")
        assert "edited" not in editor.diagnostics("shop.py")[0]["message"]

        editor.open("test_shop.py")
        editor.type("test_shop.py", "# Not saved.\r\n" + TEST)
        editor.choose("shop.py", "größe * 2", "write an assertion")
        assert "save to keep it" in editor.until_said()
        fixed = editor.texts["test_shop.py"]
        assert re.subn(r"    assert .*6.*\n", "", fixed) == ("# Not saved.\r\n" + TEST, 1)
        assert fixed.count("\n") == fixed.count("\r\n")
        assert (project.root / "test_shop.py").read_bytes() == TEST.encode()

        editor.save("test_shop.py")
        editor.until_progress("end")
        assert editor.underlined("shop.py") == ["-amount"]
    assert project.gaze("view", "--format=json").names == ["bill", "refund"]


def test_nothing_runs_until_the_user_allows_it(make_project):
    settings = "[tool.gaze.run]\npython = './python'\n"
    project = make_project({**FILES, "pyproject.toml": settings, "broken.py": "def ("})
    project.write({"python": f"#!/bin/sh\ntouch '{project.scratch}/ran'\n"})
    (project.root / "python").chmod(0o755)
    with editor_of(project, state="project/.state") as editor:
        editor.open("broken.py")
        editor.save("broken.py")
        assert editor.actions("broken.py", "def", only=["source", "quickfix", ""]) == []
        uri = (project.root / "broken.py").as_uri()
        for command, arguments in ("gaze.prove", []), ("gaze.fix", [uri, "f", "se-1", ""]):
            editor.request("workspace/executeCommand", command=command, arguments=arguments)
        editor.choose("broken.py", "def", ALLOW)
        *refusals, inside = (each["message"] for each in editor.all_of("window/showMessage"))
        assert ["may not be run" in each for each in refusals] == [True, True]
        assert "part of the project" in inside
        assert editor.all_of("window/workDoneProgress/create") == []
    assert not (project.scratch / "ran").exists()
    assert not (project.root / ".gaze").exists()


@pytest.mark.thorough
def test_a_failure_is_said_once_and_a_cancelled_run_stores_nothing(make_project):
    project = make_project(FILES)
    with editor_of(project) as editor, socket.create_server(("127.0.0.1", 0)) as server:
        editor.open("shop.py")
        editor.open("test_shop.py")
        editor.choose("shop.py", "def", ALLOW)
        editor.until_progress("end")
        stored = (project.root / ".gaze/results/check.json").read_bytes()

        address = server.getsockname()
        connects = f"    import socket; socket.create_connection({address}).close()\r\n"
        for line in ("    assert 0\r\n", "    assert not 1\r\n", connects):
            editor.type("test_shop.py", TEST + line)
            editor.save("test_shop.py")
            editor.until_progress("end")
        _, failing, refused = (each["message"] for each in editor.all_of("window/showMessage"))
        assert "test_shop.py::test_bill" in failing
        assert f"127.0.0.1:{address[1]}" in refused and "allow_server" in refused

        editor.type("test_shop.py", TEST + "    import time; time.sleep(600)\r\n")
        editor.save("test_shop.py")
        token = editor.until_progress("report")["params"]["token"]
        editor.notify("window/workDoneProgress/cancel", token=token)
        editor.until_progress("end")
        assert (project.root / ".gaze/results/check.json").read_bytes() == stored
        assert editor.underlined("shop.py") == ["größe * 2", "-amount"]
        assert "Changed since: test_shop.py" in editor.hover("shop.py", "größe + 1")

        editor.choose("shop.py", "def", "stop running")
        editor.save("test_shop.py")
        assert "saving runs no tests" in editor.until_said()


@pytest.mark.skipif(not shutil.which("go"), reason="needs Go")
@pytest.mark.thorough
def test_a_go_gap_is_fixed_and_proved_before_the_rest_of_the_project(make_project):
    source = "package shop\n// Add returns a sum.\nfunc Add(a, b int) int {/*😀*/return a + b }\n"
    other = "package shop\n\n// One returns 1.\nfunc One() int { return 1 }\n"
    test = go_test("\tgot := Add(1, 2)\n\t" + expects("got > 0"))
    project = make_project({**MODULE, "add.go": source, "one.go": other, "add_test.go": test})
    with editor_of(project) as editor:
        editor.open("add.go")
        editor.open("add_test.go")
        editor.choose("add.go", "func", ALLOW)
        editor.until_progress("end")
        assert editor.underlined("add.go") == ["a + b"]
        assert "Too weak: `add_test.go:" in editor.hover("add.go", "a + b")

        editor.choose("add.go", "a + b", "write an assertion")
        assert "save to keep it" in editor.until_said()
        editor.save("add_test.go")
        editor.until(lambda _: not editor.diagnostics("add.go"))
        editor.open("one.go")
        assert editor.underlined("one.go") == ["1"]
        editor.until_progress("end")
    results = project.root / ".gaze/results"
    assert project.gaze("view", "--format=json", results / "check.json").names == ["Add", "One"]
    assert project.gaze("view", "--format=json", results / "check-narrowed.json").names == ["Add"]


def test_results_of_the_last_release_mark_the_line_of_a_function_that_has_moved(make_project):
    fixtures = Path(__file__).parents[1] / "library/fixtures/format_1"
    source = "# Later.\n\ndef is_dear(price: int) -> bool:\n    return price > 99\n"
    stored = (fixtures / "check.json").read_bytes()
    project = make_project({"shop.py": source, ".gaze/results/check.json": stored})
    with editor_of(project) as editor:
        editor.open("shop.py", "\ufeff" + source)
        assert editor.underlined("shop.py") == ["return price > 99"]
        project.write({".gaze/results/check.json": stored[:99]})
        assert "is damaged" in editor.until_said()
