"""A stored verdict is reused while nothing that it depended on has changed, and only then."""

import signal
from dataclasses import dataclass, field

import pytest
from commands import MUTATE, eventually
from scenarios import CHECKED, PAIR, SIMPLE, UNCHECKED, functions, pytest_options
from support import Files, finish, write_files

PRICE = functions("price")


@dataclass(frozen=True)
class Change:
    """Turns a suite that accepts any price into one that does not."""

    before: Files
    after: Files
    variables: dict[str, str] = field(default_factory=dict)


def excused_by(excuse, top="", fixtures=""):
    """A test that evaluates `excuse` only when the price is wrong, so never in a clean run."""
    test = f"def test_price({fixtures}):\n    assert shop.price(1) == 2 or {excuse}\n"
    return {"test_shop.py": f"import os, shop\n{top}\n{test}"}


def flipped(file, template, tests):
    return Change({file: template.format(True), **tests}, {file: template.format(False)})


def with_doctest(example):
    return {"shop.py": f'def price(n):\n    """\n    >>> {example}\n    """\n    return n + 1\n'}


LENIENT = "def lenient():\n    return {}\n"
FROM_ENVIRONMENT = '"STRICT" not in os.environ'
CHANGES = {
    "assertion": Change(excused_by("True"), excused_by("False")),
    "doctest": Change(
        {**with_doctest("_ = price(1)"), **pytest_options('addopts = "--doctest-modules"')},
        with_doctest("price(1)\n    2"),
    ),
    "conftest": flipped(
        "conftest.py",
        "import pytest\n@pytest.fixture\n" + LENIENT,
        excused_by("lenient", fixtures="lenient"),
    ),
    "helper": flipped(
        "tests/helpers.py", LENIENT, excused_by("helpers.lenient()", "from tests import helpers")
    ),
    "callee": flipped(
        "shop.py",
        PRICE + LENIENT,
        excused_by("lenient", "import pytest\nlenient = pytest.fixture(shop.lenient)", "lenient"),
    ),
    "callee_of_the_edit_alone": flipped("shop.py", PRICE + LENIENT, excused_by("shop.lenient()")),
    "constant": flipped("shop.py", PRICE + "LENIENT = {}\n", excused_by("shop.LENIENT")),
    "data_file": flipped(
        "data/lenient.txt", "{}", excused_by('"True" in open("data/lenient.txt")')
    ),
    "variable": Change(excused_by("LENIENT", f"LENIENT = {FROM_ENVIRONMENT}"), {}, {"STRICT": "1"}),
    "variable_of_the_edit_alone": Change(excused_by(FROM_ENVIRONMENT), {}, {"STRICT": "1"}),
    "dependency": flipped(
        "../packages/rules.py", LENIENT, excused_by("rules.lenient()", "import rules")
    ),
    "dependency_of_the_edit_alone": flipped(
        "../packages/rules.py", LENIENT, excused_by('__import__("rules").lenient()')
    ),
}


def assert_cache_follows(command, project, make_change):
    """`make_change` returns the environment variables to add."""
    arguments = ("-j1", "--function=price")
    env = {"PYTHONPATH": str(project.root.parent / "packages")}
    assert command.verdicts(command.run(project, *arguments, env=env)) == {"price": UNCHECKED}
    env |= make_change()
    cached = command.verdicts(command.run(project, *arguments, env=env))
    cold = command.verdicts(command.run(project, *arguments, "--no-cache", env=env))
    assert cold == {"price": CHECKED}
    assert cached == cold


@pytest.mark.parametrize("name", CHANGES)
def test_a_run_after_a_change_equals_a_cold_run(make_project, command, name):
    change = CHANGES[name]
    project = make_project({"shop.py": PRICE, **change.before})

    def make_change():
        project.write(change.after)
        return change.variables

    assert_cache_follows(command, project, make_change)


def test_a_run_after_an_upgrade_equals_a_cold_run(make_project, tmp_path, command):
    tests = excused_by('version("rules") == "1"', "from importlib.metadata import version")
    project = make_project({"shop.py": PRICE, **tests})
    old, new = (tmp_path / f"packages/rules-{version}.dist-info" for version in "12")
    write_files(old, {"METADATA": "Name: rules\nVersion: 1\n"})

    def upgrade():
        write_files(old.rename(new), {"METADATA": "Name: rules\nVersion: 2\n"})
        return {}

    assert_cache_follows(command, project, upgrade)


LOGGING_TESTS = """
    import time
    from pathlib import Path
    import shop

    SIGNALS = Path({signals!r})

    def logged(function):
        result = function(1)
        with open(SIGNALS / "log", "a") as log:
            print("clean" if result == 2 else function.__name__, file=log)
        if (SIGNALS / "pause").exists():
            if {{"asserted", "ignored"}} <= set((SIGNALS / "log").read_text().split()):
                (SIGNALS / "pause").unlink()
                time.sleep(100)
        return result

    def test_asserted():
        assert logged(shop.asserted) == 2

    def test_ignored():
        logged(shop.ignored)
"""


class LoggedProject:
    """Its tests log `clean`, or the name of the function that they found broken."""

    def __init__(self, make_project, signals):
        signals.mkdir()
        tests = LOGGING_TESTS.format(signals=str(signals))
        self.project = make_project({"shop.py": PAIR, "test_shop.py": tests})
        self.log, self.pause = signals / "log", signals / "pause"
        self.arguments = ("-j1", "--allow-write", signals)

    def run(self, command, *arguments):
        self.log.write_text("")
        self.report = command.run(self.project, *self.arguments, *arguments)
        return set(self.log.read_text().split())


@pytest.fixture
def logged(make_project, tmp_path):
    return LoggedProject(make_project, tmp_path / "signals")


def test_only_what_a_change_could_affect_is_run_again(logged, command):
    assert logged.run(command) == {"clean", "asserted", "ignored"}
    assert logged.run(command) == set()
    assert command.found(SIMPLE, logged.report) == SIMPLE.verdicts

    logged.project.write({"shop.py": PAIR.replace("return n + 1", "m = n\n    return m + 1", 1)})
    assert logged.run(command) == {"clean", "asserted"}
    assert command.found(SIMPLE, logged.report) == SIMPLE.verdicts


def test_a_mutant_named_by_its_id_really_runs_again(logged):
    logged.run(MUTATE)
    survivor = next(m for m in logged.report.json["mutants"] if m["status"] == "survived")
    assert logged.run(MUTATE, "--id", survivor["id"]) - {"clean"} == {"ignored"}
    assert [(m["id"], m["status"]) for m in logged.report.json["mutants"]] == [
        (survivor["id"], "survived")
    ]


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_resumes(logged, command, name):
    logged.pause.touch()
    process = command.start(logged.project, *logged.arguments)
    eventually(lambda: not logged.pause.exists() or process.poll() is not None, seconds=90)
    process.send_signal(signal.Signals[name])
    result = finish(process)
    assert not logged.pause.exists(), str(result)

    unfinished = logged.log.read_text().split()[-1]
    assert logged.run(command) - {"clean"} == {unfinished}
    assert command.found(SIMPLE, logged.report) == SIMPLE.verdicts


def test_a_corrupt_cache_is_harmless(make_project, command):
    project = make_project(SIMPLE.files)
    command.run(project)
    for damaged in (lambda content: content[: len(content) // 2], lambda content: content[::-1]):
        files = [path for path in (project.root / ".gaze/cache").rglob("*") if path.is_file()]
        assert files
        for file in files:
            file.write_bytes(damaged(file.read_bytes()))
        assert command.found(SIMPLE, command.run(project)) == SIMPLE.verdicts
