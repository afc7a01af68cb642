"""Each shortcut of the fast runner steps aside where it could change a verdict."""

import json
import socket
import subprocess
import sys

import pytest

ADD = "def add(a, b):\n    return a + b\n"


def mutants(project, *arguments):
    result = project.gaze("mutate", "--format=json", "--mutagens=arithmetic", *arguments)
    assert result.status == 0, str(result)
    return result.json


def outcomes(report):
    return {mutant["function"]: mutant["status"] for mutant in report["mutants"]}


def codes(report):
    return {diagnostic["code"] for diagnostic in report["diagnostics"]}


def test_a_long_timeout_is_skipped_but_a_clock_still_sees_it_pass(make_project):
    project = make_project(
        {
            "shop.py": ADD + ADD.replace("add", "timed"),
            "test_shop.py": """
                import threading, time
                import shop

                def test_gives_up_after_a_minute():
                    done = threading.Event()
                    threading.Thread(target=lambda: shop.add(2, 1) == 3 and done.set()).start()
                    assert done.wait(60)

                def test_waits_as_long_as_it_is_told():
                    seconds = 0 if shop.timed(2, 1) == 3 else 0.6
                    start = time.monotonic()
                    threading.Event().wait(seconds)
                    assert time.monotonic() - start >= seconds
            """,
        }
    )
    assert outcomes(mutants(project)) == {"add": "killed", "timed": "survived"}


@pytest.mark.parametrize(
    "loop",
    [
        "end = time.process_time() + 0.3\nwhile time.process_time() < end: pass",
        "steps = iter([None] * 5_000_000)\nwhile next(steps, 1) is None: pass",
        "while Counter.step() < 1_000_000: pass",
    ],
    ids=["clock", "iterator", "class attribute"],
)
@pytest.mark.thorough
def test_a_loop_whose_progress_is_not_in_its_locals_is_not_taken_for_endless(make_project, loop):
    body = "".join(f"        {line}\n" for line in loop.splitlines())
    counter = (
        "class Counter:\n    count = 0\n    @classmethod\n"
        "    def step(cls):\n        cls.count += 1\n        return cls.count\n"
    )
    test = f"import time, shop\n{counter}def test_it():\n    if shop.add(2, 1) != 3:\n{body}"
    project = make_project({"shop.py": ADD, "test_shop.py": test})
    assert outcomes(mutants(project)) == {"add": "survived"}


@pytest.mark.parametrize(
    ("conftest", "test"),
    [
        (
            "",
            "def test_it(request):\n"
            "    log = request.getfixturevalue('caplog')\n"
            "    logging.warning('%s', shop.add(2, 1))\n"
            "    assert log.messages == ['3']\n",
        ),
        (
            "import pytest\n"
            "@pytest.hookimpl(wrapper=True)\n"
            "def pytest_runtest_makereport(item):\n"
            "    report = yield\n"
            "    if getattr(item, 'total', 3) != 3: report.outcome = 'failed'\n"
            "    return report\n",
            "def test_it(request):\n    request.node.total = shop.add(2, 1)\n",
        ),
    ],
    ids=["a fixture asked for late", "a hook that fails a report"],
)
def test_pytest_takes_its_usual_steps_where_they_matter(make_project, conftest, test):
    files = {
        "shop.py": ADD,
        "conftest.py": conftest,
        "test_shop.py": "import logging, shop\n" + test,
    }
    report = mutants(make_project(files))
    assert outcomes(report) == {"add": "killed"}
    assert not codes(report)


@pytest.mark.thorough
def test_a_project_that_pytest_loads_as_a_plugin_is_imported_afresh(make_project):
    test = "import shop\ndef test_it():\n    assert shop.THREE == 3\n"
    project = make_project({"shop.py": ADD + "THREE = add(2, 1)\n", "test_shop.py": test})
    report = mutants(project, "--", "-p", "shop")
    assert outcomes(report) == {"add": "killed"}
    assert codes(report) == {"slow-start"}


def test_two_workers_wanting_one_port_kill_nothing(make_project):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    test = f"""
        import socket, time
        import shop

        def test_serves():
            with socket.create_server(("127.0.0.1", {port})):
                shop.add(2, 1), shop.other(2, 1)
                time.sleep(0.4)
    """
    project = make_project({"shop.py": ADD + ADD.replace("add", "other"), "test_shop.py": test})
    assert outcomes(mutants(project, "-j2")) == {"add": "survived", "other": "survived"}


@pytest.mark.thorough
def test_a_property_test_is_not_taken_for_a_hang_while_it_shrinks(make_project):
    test = """
        import time
        from hypothesis import given, settings, strategies as st
        import shop

        @settings(max_examples=10, deadline=None)
        @given(st.lists(st.integers(min_value=1), min_size=30))
        def test_it(numbers):
            time.sleep(0.02)
            assert shop.add(sum(numbers), len(set(numbers))) > sum(numbers)
    """
    project = make_project({"shop.py": ADD, "test_shop.py": test})
    assert outcomes(mutants(project)) == {"add": "killed"}


def test_what_one_fault_leaves_in_a_shared_child_neither_hides_nor_catches_the_next(make_project):
    shop = """
        known, spoilt = {}, []

        def price(n):
            harmless = n + 5
            hidden = known.setdefault("hidden", n + 2)
            spoiling = n + 1
            spoilt.extend([True] if spoiling != 2 else [])
            unchecked = n + 3
            return harmless, hidden, len(spoilt), unchecked
    """
    tests = "import shop\ndef test_price():\n    assert shop.price(1)[:3] == (6, 3, 0)\n"
    project = make_project({"shop.py": shop, "test_shop.py": tests})
    result = project.gaze("mutate", "--format=json", "--mutagens=arithmetic", "-j1")
    survivors = {each["line"] for each in result.json["mutants"] if each["status"] != "killed"}
    killed = {each["line"] for each in result.json["mutants"] if each["status"] == "killed"}
    assert (survivors, killed) == ({8}, {4, 5, 6})


def test_two_edits_that_would_hide_each_other_are_both_caught(make_project):
    source = "def up(n):\n    return n + 1\ndef down(n):\n    return n - 1\n"
    test = "import shop\ndef test_it():\n    assert shop.down(shop.up(5)) == 5\n"
    report = mutants(make_project({"shop.py": source, "test_shop.py": test}))
    assert outcomes(report) == {"up": "killed", "down": "killed"}


def test_a_fixed_port_is_noticed_though_the_tests_never_say_that_it_was_taken(
    make_project, fixed_port
):
    test = f"""
        import contextlib, socket, shop
        def test_it():
            with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", {fixed_port})):
                assert shop.add(2, 1) == 3
    """
    report = mutants(make_project({"shop.py": ADD, "test_shop.py": test}), "-j2")
    assert (outcomes(report), codes(report)) == ({"add": "killed"}, {"one-worker"})


@pytest.mark.parametrize(
    ("at_import", "total"), [("", "shop.add(2, 1)"), ("\nTOTAL = add(2, 1)\n", "shop.TOTAL")]
)
def test_a_hang_hides_no_assertion_that_comes_before_it(make_project, at_import, total):
    tests = f"""
        import threading, shop
        def test_add():
            if {total} != 3:
                threading.Event().wait()
    """
    project = make_project({"shop.py": ADD + at_import, "test_shop.py": tests})
    assert project.check().verdict("add") == "crash_only"

    project.write({"test_first.py": f"import shop\ndef test_first():\n    assert {total} == 3\n"})
    assert project.check().verdict("add") == "checked"


def test_a_slow_test_runs_only_for_what_no_quick_one_catches(make_project, tmp_path):
    log = tmp_path / "log"
    log.write_text("")
    tests = f"""
        import time, pytest, shop
        def test_add():
            time.sleep(0.3)
            if shop.add(2, 1) != 3:
                open({str(log)!r}, "a").write("failed")
                pytest.fail("wrong")
        @pytest.mark.parametrize("n", range(1, 4))
        def test_other(n):
            assert shop.add(n, 2) == n + 2
    """
    report = mutants(make_project({"shop.py": ADD, "test_shop.py": tests}), "--allow-write", log)
    assert (outcomes(report), log.read_text()) == ({"add": "killed"}, "")


def test_a_part_that_only_an_unsteady_test_could_pin_is_unknown(make_project, tmp_path):
    runs = tmp_path / "runs"
    runs.write_text("")
    tests = f"""
        import shop
        def test_crashes():
            assert {{3: True}}[shop.add(2, 1)]
        def test_unsteady():
            assert shop.add(2, 1) == 3
            with open({str(runs)!r}, "r+") as file:
                is_first = not file.read()
                file.write(".")
            assert not is_first
    """
    project = make_project({"shop.py": ADD, "test_shop.py": tests})
    result = project.check("-j1", "--allow-write", runs)
    assert (result.verdict("add"), codes(result.json)) == ("unknown", {"unsteady-test"})


SPARE_WORKERS = """
import sys
from gaze.cli.main import main
from gaze.engine import idleness, pool
idleness.busy_cores, pool.usable_cores, worker = lambda: {busy}, lambda: 2, pool.WorkerPool.worker
pool.WorkerPool.worker = lambda self, n: print("worker", n, file=sys.stderr) or worker(self, n)
main()
"""


@pytest.mark.parametrize(
    ("busy", "arguments", "is_joined"),
    [
        (0, [], True),
        pytest.param(2, [], False, marks=pytest.mark.thorough),
        pytest.param(0, ["-j2"], False, marks=pytest.mark.thorough),
    ],
)
def test_more_workers_join_while_the_tests_wait(make_project, busy, arguments, is_joined):
    names = "a", "b", "c"
    calls = "; ".join(f"shop.{name}(2, 1)" for name in names)
    test = f"import time, shop\ndef test_it():\n    {calls}; time.sleep(0.8)\n"
    project = make_project(
        {"shop.py": "".join(ADD.replace("add", name) for name in names), "test_shop.py": test}
    )
    script = SPARE_WORKERS.format(busy=busy)
    command = [sys.executable, "-c", script, "mutate", "--format=json", "--mutagens=arithmetic"]
    result = subprocess.run(
        [*command, *arguments], cwd=project.root, capture_output=True, text=True, check=True
    )
    assert outcomes(json.loads(result.stdout)) == dict.fromkeys(names, "survived")
    assert ("worker 2" in result.stderr) == is_joined
