"""A stored verdict is reused while nothing that it depended on has changed, and only then."""

import random
import signal
from dataclasses import dataclass, field, replace

import pytest
from commands import CHECK, MUTATE, eventually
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


def reading(file):
    return excused_by(f'"True" in open("{file}")')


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
    "data_file": flipped("data/lenient.txt", "{}", reading("data/lenient.txt")),
    "variable": Change(excused_by("LENIENT", f"LENIENT = {FROM_ENVIRONMENT}"), {}, {"STRICT": "1"}),
    "variable_of_the_edit_alone": Change(excused_by(FROM_ENVIRONMENT), {}, {"STRICT": "1"}),
    "file_above_the_project": flipped("../lenient.txt", "{}", reading("../lenient.txt")),
    "file_in_node_modules": flipped("node_modules/a", "{}", reading("node_modules/a")),
    "variable_of_a_child": Change(
        excused_by('os.system("test -z $STRICT") == 0'), {}, {"STRICT": "1"}
    ),
    "variable_found_by_its_prefix": Change(
        excused_by('not any(name.startswith("STRI") for name in os.environ)'), {}, {"STRICT": "1"}
    ),
    "file_that_was_missing": Change(excused_by('not os.path.exists("strict")'), {"strict": ""}),
    "dependency": flipped(
        "../packages/rules.py", LENIENT, excused_by("rules.lenient()", "import rules")
    ),
    "dependency_of_the_edit_alone": flipped(
        "../packages/rules.py", LENIENT, excused_by('__import__("rules").lenient()')
    ),
}


def assert_cache_follows(project, make_change):
    """`make_change` returns the environment variables to add."""
    arguments = ("-j1", "--function=price")
    env = {"PYTHONPATH": str(project.root.parent / "packages")}
    assert MUTATE.verdicts(MUTATE.run(project, *arguments, env=env)) == {"price": UNCHECKED}
    env |= make_change()
    assert MUTATE.verdicts(MUTATE.run(project, *arguments, env=env)) == {"price": CHECKED}


@pytest.mark.parametrize("name", CHANGES)
def test_a_run_after_a_change_equals_a_cold_run(make_project, name):
    change = CHANGES[name]
    project = make_project({"shop.py": PRICE, **change.before})

    def make_change():
        project.write(change.after)
        return change.variables

    assert_cache_follows(project, make_change)


@pytest.mark.parametrize("is_in_a_function", [False, True])
def test_a_catch_during_collection_goes_with_its_check(make_project, is_in_a_function):
    step = "def step():\n    {}\nstep()" if is_in_a_function else "{}"
    tests = f"import shop\n{step}\ndef test_nothing():\n    pass\n"
    project = make_project({"shop.py": PRICE})
    for check, verdict in (("assert shop.price(1) == 2", CHECKED), ("shop.price(1)", UNCHECKED)):
        project.write({"test_shop.py": tests.format(check)})
        assert MUTATE.verdicts(MUTATE.run(project, "-j1")) == {"price": verdict}


def test_a_run_after_an_upgrade_equals_a_cold_run(make_project, tmp_path):
    tests = excused_by('version("rules") == "1"', "from importlib.metadata import version")
    project = make_project({"shop.py": PRICE, **tests})
    old, new = (tmp_path / f"packages/rules-{version}.dist-info" for version in "12")
    write_files(old, {"METADATA": "Name: rules\nVersion: 1\n"})

    def upgrade():
        write_files(old.rename(new), {"METADATA": "Name: rules\nVersion: 2\n"})
        return {}

    assert_cache_follows(project, upgrade)


LOGGING_TESTS = """
    import posix, time
    from pathlib import Path
    import shop

    SIGNALS = Path({signals!r})

    def logged(function):
        result = function(1)
        with open(SIGNALS / "log", "a") as log:
            print("clean" if result == 2 else function.__name__, file=log)
        # Through posix, which Gaze does not watch: a signal is no input of the tests.
        if result != 2 and posix.access(SIGNALS / "pause", 0):
            (SIGNALS / function.__name__).touch()
            time.sleep(0.35)  # Long enough for a batch of verdicts to fall due.
            if all(posix.access(SIGNALS / name, 0) for name in ("asserted", "ignored")):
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


def test_comments_and_other_tests_cost_only_what_they_could_change(logged):
    logged.run(CHECK)
    tests = (logged.project.root / "test_shop.py").read_text()
    commented = {"shop.py": f"# Prices.\n{PAIR}", "test_shop.py": f"# Tests.\n\n{tests}"}
    logged.project.write(commented)
    assert logged.run(CHECK) == set()
    line = commented["test_shop.py"].splitlines().index("    assert logged(shop.asserted) == 2")
    assert logged.report.effect("asserted")["sites"][0]["assertion"] == f"test_shop.py:{line + 1}"

    logged.project.write({"test_shop.py": f"{tests}    assert logged(shop.ignored) == 2\n"})
    assert logged.run(CHECK) == {"clean", "ignored"}
    assert logged.report.verdict("ignored") == CHECKED


def test_a_gap_that_took_several_tests_to_observe_is_not_observed_again(make_project, tmp_path):
    log = tmp_path / "signals/log"
    write_files(log.parent, {"log": ""})
    tests = f"""
        import pytest, shop
        @pytest.fixture(autouse=True)
        def logged():
            with open({str(log)!r}, "a") as log:
                log.write("ran")
        def test_inverse():
            with pytest.raises(ZeroDivisionError):
                shop.inverse(0)
        def test_other():
            shop.inverse(1)
    """
    project = make_project({"shop.py": "def inverse(n):\n    return 1 / n\n", "test_a.py": tests})
    project.check("--allow-write", log.parent)
    log.write_text("")
    project.check("--allow-write", log.parent)
    assert log.read_text() == ""


def test_another_checkout_reuses_the_cache(logged, tmp_path):
    logged.run(CHECK)
    moved = logged.project.root.rename(tmp_path / "elsewhere")
    logged.project = replace(logged.project, root=moved)
    assert logged.run(CHECK) == set()
    assert CHECK.found(SIMPLE, logged.report) == SIMPLE.verdicts


def test_a_suite_that_now_fails_is_not_answered_from_the_cache(make_project):
    reader = "def test_file():\n    assert open('../answer').read() == 'yes'\n"
    project = make_project({**SIMPLE.files, "test_file.py": reader, "../answer": "yes"})
    project.check()
    project.write({"../answer": "no"})
    assert "test_file" in project.check(status=2).stderr


SWITCHES = {
    "shop.py": """
        RATE = {0}
        def base(n):
            return n + {1}
        def price(n):
            # {2}
            return base(n) * RATE if n > {3} else n - 0
        def tax(n):
            return n * {4}
    """,
    "conftest.py": """
        import pytest
        @pytest.fixture
        def amount():
            return {5}
    """,
    "test_shop.py": """
        import os, shop
        def test_price(amount):
            assert shop.price(amount) in (amount, (amount + {1}) * {0}) or not {6}
        def {7}_tax():
            limit = int(open("limit.txt").read()) + int(os.environ["SLACK"])
            assert abs(shop.tax(3) - 3 * {4}) <= 9 * limit
        def test_base():
            assert shop.base(2) == 2 + {1} or not {8}
    """,
    "limit.txt": "{9}",
}


def test_after_each_of_a_series_of_random_edits_the_cached_result_is_the_cold_one(make_project):
    chance, state, seen = random.Random(12), [1, 1, 1, 0, 1, 1, 1, 1, 1, 0, 0], set()
    project = make_project({})
    for _ in range(6):
        for switch in chance.sample(range(len(state)), 2):
            state[switch] = 1 - state[switch]
        values = [*state[:7], "test" if state[7] else "not_a_test", *state[8:]]
        project.write({name: text.format(*values) for name, text in SWITCHES.items()})
        env = {"SLACK": str(state[10])}
        runs = [
            project.start("mutate", "--format=json", "-j1", *extra, env=env)
            for extra in ([], ["--no-cache"])
        ]
        cached, cold = (
            tuple((each["id"], each["status"]) for each in finish(run).json["mutants"])
            for run in runs
        )
        assert cached == cold, state
        seen.add(cold)
    assert len(seen) > 2


def test_the_riskiest_function_is_proved_first(logged):
    logged.project.write(
        {
            "shop.py": PAIR.replace("n + 1", "n + 1 if n and n < 9 else 0", 2).replace(
                " if n and n < 9 else 0", "", 1
            )
        }
    )
    logged.run(CHECK)
    broken = [line for line in logged.log.read_text().split() if line != "clean"]
    assert (broken[0], broken[-1]) == ("ignored", "asserted")


def test_a_mutant_named_by_its_id_really_runs_again(logged):
    logged.run(MUTATE)
    survivor = next(m for m in logged.report.json["mutants"] if m["status"] == "survived")
    assert logged.run(MUTATE, "--id", survivor["id"]) - {"clean"} == {"ignored"}
    assert [(m["id"], m["status"]) for m in logged.report.json["mutants"]] == [
        (survivor["id"], "survived")
    ]


@pytest.mark.parametrize(
    ("command", "name"),
    [(CHECK, "SIGINT"), pytest.param(MUTATE, "SIGKILL", marks=pytest.mark.thorough)],
)
def test_an_interrupted_run_resumes(logged, command, name):
    logged.pause.touch()
    process = command.start(logged.project, *logged.arguments)
    eventually(lambda: not logged.pause.exists() or process.poll() is not None, seconds=90)
    process.send_signal(signal.Signals[name])
    result = finish(process)
    assert not logged.pause.exists(), str(result)

    unfinished = logged.log.read_text().split()[-1]
    if name == "SIGINT":
        assert result.status == 130
        assert command.verdicts(result) == {**SIMPLE.verdicts, unfinished: "unknown"}
    assert logged.run(command) - {"clean"} == {unfinished}
    assert command.found(SIMPLE, logged.report) == SIMPLE.verdicts


def test_a_budget_leaves_the_rest_unknown_and_passes_no_gate(make_project):
    risky = "def risky(n):\n    return n + 1 if n > 0 and n < 9 else 0\n"
    tests = """
        import shop
        def test_risky():
            shop.risky(1)
        def test_plain():
            assert shop.plain(1) == 2
    """
    project = make_project({"shop.py": functions("plain") + risky, "test_shop.py": tests})
    arguments = ("-j1", "--min-contract-coverage=1")
    first = project.check(*arguments, "--budget=1ms", status=2)
    assert set(CHECK.verdicts(first).values()) == {"unknown"}
    assert "budget" in first.stderr
    project.check("-j1", "-fplain")
    second = project.check(*arguments, "--budget=1ms", status=2)
    assert CHECK.verdicts(second) == {"plain": CHECKED, "risky": "unknown"}
    assert project.check("--static", "--budget=1m", status=2).stdout == ""
    assert "duration" in project.check("--budget=soon", status=2).stderr


def test_a_corrupt_cache_is_harmless(make_project):
    command = CHECK
    project = make_project(SIMPLE.files)
    command.run(project)
    for damaged in (lambda content: content[: len(content) // 2], lambda content: content[::-1]):
        files = [path for path in (project.root / ".gaze/cache").rglob("*") if path.is_file()]
        assert files
        for file in files:
            file.write_bytes(damaged(file.read_bytes()))
        assert command.found(SIMPLE, command.run(project)) == SIMPLE.verdicts
