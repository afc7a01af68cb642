"""What applications do and small libraries do not. Each gets the verdicts of the edit by hand."""

import signal
import socket

import pytest
from commands import CHECK, MUTATE, eventually
from scenarios import PAIR, PAIR_VERDICTS, SIMPLE, checked, functions, pytest_options
from support import finish

UNSEEN_TESTS = """
    import os, subprocess, sys
    from types import FunctionType
    import shop

    def test_a_child_that_ignores_the_environment():
        script = "import sys; sys.path[:0] = [CHECKOUT]; import shop; print(shop.isolated(1))"
        assert subprocess.check_output([sys.executable, "-I", "-c", script], env={}) == b"2\\n"

    def test_code_that_is_compiled_from_its_bytecode():
        code = shop.compiled.__code__
        assert "exec" not in code.co_names
        moved = FunctionType(code.replace(co_filename="<compiled>"), {})
        assert moved(1) == 2

    def test_after_a_recursion_error():
        assert shop.recovered(1) == 2

    def test_leaves_an_entry():
        shop.register(1)

    def test_looks_at_what_was_left():
        assert all(value == key + 1 for key, value in shop.REGISTRY.items())
"""
UNSEEN_CODE = (
    functions("isolated compiled unreached")
    + """
REGISTRY = {}
def register(n):
    REGISTRY[n] = n + 1
def endless():
    return endless()
def recovered(n):
    try:
        endless()
    except RecursionError:
        return n + 1
"""
)


def test_code_that_the_trace_misses_is_still_judged(make_project):
    project = make_project({"shop.py": UNSEEN_CODE})
    tests = UNSEEN_TESTS.replace("CHECKOUT", repr(str(project.root)))
    project.write({"test_shop.py": tests})
    before = project.snapshot()
    expected = checked("isolated compiled recovered register") | {"unreached": "not_run"}
    assert MUTATE.verdicts(MUTATE.run(project)) == expected
    assert project.check("-f", "recovered").function("recovered")["line_coverage"] == 100
    assert project.snapshot() == before


def test_an_assertion_is_one_wherever_a_plugin_reports_it(make_project):
    tests = """
        import shop

        def test_retried():
            assert shop.retried(1) == 2

        def test_soft(check):
            shop.ignored(1)
            check.equal(shop.soft(1), 2)

        def test_crashes():
            [0, 1, 2][shop.crashing(1) * 4 - 6] / {2: 1}[shop.crashing(1)]
    """
    plugins = "-p rerunfailures -p check --reruns 2"
    files = {"shop.py": functions("retried soft ignored crashing"), "test_shop.py": tests}
    report = make_project({**files, **pytest_options(f'addopts = "{plugins}"')}).check()
    expected = checked("retried soft") | {"ignored": "unchecked", "crashing": "crash_only"}
    assert CHECK.verdicts(report) == expected
    assert report.effect("soft")["sites"][0]["assertion"] == "test_shop.py:8"


def test_a_failure_at_the_start_or_the_end_of_the_session_is_a_catch(make_project):
    conftest = """
        import shop
        seen = []

        def pytest_configure():
            {2: "settings"}[shop.at_start(1)]

        def pytest_sessionfinish(session):
            if set(seen) - {2}:
                session.exitstatus = 1
    """
    tests = """
        import conftest, shop

        def test_it():
            conftest.seen.append(shop.at_end(1))
            shop.ignored(1)
    """
    files = {"conftest.py": conftest, "test_shop.py": tests}
    report = MUTATE.run(make_project({"shop.py": functions("at_start at_end ignored"), **files}))
    assert MUTATE.verdicts(report) == checked("at_start at_end") | {"ignored": "unchecked"}


def test_options_that_choose_tests_by_an_earlier_run_are_turned_off(make_project):
    failed_last = {".pytest_cache/v/cache/lastfailed": '{"test_shop.py::test_ignored": true}'}
    project = make_project({**SIMPLE.files, **failed_last, **pytest_options('addopts = "--lf"')})
    assert MUTATE.verdicts(MUTATE.run(project)) == PAIR_VERDICTS


@pytest.mark.parametrize(
    ("test", "change"),
    [
        ("assert (Path.home() / 'corpus').exists()", "HOME is your own"),
        ("with pytest.raises(AssertionError, match='1 == 2'): assert 1 == 2", "are rewritten"),
    ],
)
def test_an_arrangement_of_ours_that_breaks_a_test_is_dropped(make_project, tmp_path, test, change):
    (tmp_path / "home/corpus").mkdir(parents=True)
    needy = f"import pytest\nfrom pathlib import Path\ndef test_it():\n    {test}\n"
    project = make_project({**SIMPLE.files, "test_it.py": needy})
    report = MUTATE.run(project, env={"HOME": str(tmp_path / "home")})
    assert MUTATE.verdicts(report) == PAIR_VERDICTS
    assert change in str(report.json["diagnostics"])


@pytest.mark.thorough
def test_a_failure_shows_the_output_of_the_test_and_whose_fault_it_is(make_project):
    project = make_project({"shop.py": PAIR})
    test = (
        "import os, shop\ndef test_it():\n    print('the reason')\n    assert os.getcwd() == {!r}\n"
    )
    project.write({"test_shop.py": test.format("/nowhere")})
    theirs = project.check(status=2).stderr
    assert "the reason" in theirs
    assert "Mend them" in theirs
    project.write({"test_shop.py": test.format(str(project.root))})
    ours = project.check(status=2).stderr
    assert "the fault is ours" in ours
    assert "at another path" in ours


def test_an_event_loop_that_nothing_can_wake_is_a_deadlock(make_project):
    shop = """
        import asyncio, time

        async def stuck(n):
            seats = n + 1
            await asyncio.Semaphore(seats).acquire()

        async def woken(n):
            await asyncio.to_thread(time.sleep, 0.1)
            return n + 1
    """
    tests = """
        import asyncio, shop
        def test_stuck():
            asyncio.run(shop.stuck(1))
        def test_woken():
            assert asyncio.run(shop.woken(1)) == 2
    """
    report = MUTATE.run(make_project({"shop.py": shop, "test_shop.py": tests})).json
    assert [(each["status"], each["reason"]) for each in report["mutants"]] == [
        ("timeout", "test_shop.py::test_stuck deadlocked"),
        ("killed", None),
    ]


def test_the_commands_of_an_environment_that_is_not_active_are_found(make_project):
    test = "import shutil\ndef test_it():\n    assert shutil.which('pytest')\n"
    project = make_project({**SIMPLE.files, "test_it.py": test})
    assert MUTATE.verdicts(MUTATE.run(project, env={"PATH": "/usr/bin:/bin"})) == PAIR_VERDICTS


def test_a_test_that_waits_and_fails_a_few_times_in_a_row_kills_nothing(make_project, tmp_path):
    log = tmp_path / "log"
    log.touch()
    test = f"""
        import time, shop
        def test_races_a_timer():
            time.sleep(0.06)
            if shop.ignored(1) != 2:
                with open({str(log)!r}, "a") as runs:
                    assert runs.write("x") and runs.tell() > 3
    """
    project = make_project({"shop.py": functions("ignored"), "test_shop.py": test})
    (mutant,) = project.gaze(*MUTATE.arguments, "--allow-write", log).json["mutants"]
    assert mutant["status"] in ("survived", "error")


def test_after_an_interrupt_tests_that_use_a_server_tear_down(make_project, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        test = f"""
            import pathlib, socket, time, pytest, shop

            @pytest.fixture(scope="module")
            def row():
                socket.create_connection(("127.0.0.1", {port})).close()
                yield (row := pathlib.Path({str(data)!r}, "row"))
                row.unlink(missing_ok=True)

            def test_it(row):
                if shop.ignored(1) != 2:
                    row.touch()
                    time.sleep(1.5)
        """
        project = make_project({"shop.py": functions("ignored"), "test_shop.py": test})
        process = MUTATE.start(project, "--allow-write", data, f"--allow-server=127.0.0.1:{port}")
        eventually(lambda: any(data.iterdir()) or process.poll() is not None, seconds=90)
        process.send_signal(signal.SIGINT)
        assert finish(process).status == 130
    assert not any(data.iterdir())


LATE_LOOK = """
    import sys, time
    hazards = sys.modules["_gaze_worker.hazards"]
    has_ended = hazards.has_ended

    def after_a_pause(pid):
        time.sleep(0.3)
        return has_ended(pid)

    hazards.has_ended = after_a_pause
"""


def test_a_run_that_ends_while_the_worker_is_held_up_has_not_died(make_project):
    test = "import shop, time\ndef test_it():\n    time.sleep(0.1)\n    shop.ignored(1)\n"
    files = {"shop.py": functions("ignored"), "test_shop.py": test, "conftest.py": LATE_LOOK}
    report = MUTATE.run(make_project(files))
    assert MUTATE.verdicts(report) == {"ignored": "unchecked"}
    assert report.json["diagnostics"] == []
