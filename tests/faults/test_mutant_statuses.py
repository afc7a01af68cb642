"""Mutants that are slow, that hang, or that lie outside any function's body."""

import pytest
import scenarios
from commands import MUTATE, statuses


def outcomes(report):
    """The status and killer of each mutant, by the line that it writes."""
    return {
        line[1:].strip(): (mutant["status"], mutant["killed_by"])
        for mutant in report.json["mutants"]
        for line in mutant["diff"].splitlines()
        if line.startswith("+") and not line.startswith("+++")
    }


def test_a_loop_a_thousand_times_longer_is_not_taken_for_a_hang(make_project):
    shop = """
        def work(start, end):
            left = end - start
            while left > 0:
                left -= 1
            return "done"
    """
    test = "import shop\ndef test_work():\n    assert shop.work(2_000_000, 2_004_000) == 'done'\n"
    report = MUTATE.run(make_project({"shop.py": shop, "test_shop.py": test}))
    assert outcomes(report)["left = end + start"] == ("survived", None)


def test_an_endless_loop_and_a_deadlock_time_out(make_project):
    shop = """
        import threading

        def count_down(n):
            while n > 0:
                n = n - 1
            return n

        def capacity(n):
            return n + 1

        def enter_twice(n):
            seats = threading.Semaphore(capacity(n))
            return seats.acquire() and seats.acquire()
    """
    tests = """
        import shop

        def test_count_down():
            assert shop.count_down(3) == 0

        def test_enter_twice():
            assert shop.enter_twice(1)
    """
    report = MUTATE.run(make_project({"shop.py": shop, "test_shop.py": tests}))
    assert outcomes(report)["n = n + 1"][0] == "timeout"
    assert statuses(report)["capacity"] == {"timeout"}
    assert report.json["summary"]["score"] == 0


def test_the_mutation_timeout_caps_the_wait(make_project):
    # Three seconds are within the default limit, so only the cap can make this a timeout.
    test = "import shop, time\ndef test_it():\n    time.sleep(3 if shop.wait(1) == 0 else 0)\n"
    project = make_project({"shop.py": scenarios.functions("wait"), "test_shop.py": test})
    found = outcomes(MUTATE.run(project, "--mutation-timeout=1"))
    assert found["return n - 1"][0] == "timeout"


def test_constants_defaults_and_wrappers_are_judged_by_every_test_that_sees_them(make_project):
    shop = """
        import dataclasses

        LIMIT = 5 + 3
        UNUSED = 5 + 3
        TABLE = {n: n + 3 for n in (5, 7)}

        @dataclasses.dataclass
        class Box:
            size: int = 5 + 3

        def order(quantity=5 + 3):
            return quantity

        def padded(function):
            def wrapper():
                return function() + 3
            return wrapper

        @padded
        def price():
            return 5
    """
    seen = {
        "LIMIT": "LIMIT",
        "TABLE": "TABLE[5]",
        "size": "Box().size",
        "quantity": "order()",
        "function": "price()",
    }
    tests = "import shop\n" + "".join(
        f"def test_{word}():\n    assert shop.{value} == 8\n" for word, value in seen.items()
    )
    found = outcomes(MUTATE.run(make_project({"shop.py": shop, "test_shop.py": tests})))
    for word in seen:
        killed = ("killed", f"test_shop.py::test_{word}")
        assert {outcome for line, outcome in found.items() if word in line} == {killed}
    assert found["UNUSED = 5 - 3"] == ("survived", None)


def test_generators_keep_their_yields_and_results(make_project):
    project = make_project(scenarios.DELICATE_SYNTAX.files)
    arguments = ("--mutagens=numbers", "--function=steps", "--function=stream")
    found = outcomes(project.gaze("mutate", "--format=json", *arguments))
    assert found["return 3"] == ("killed", "test_shop.py::test_generator_result")
    assert found["yield 0"] == ("killed", "test_shop.py::test_async_generator")


@pytest.mark.parametrize("name", ["kinds_of_test", "run_before_the_test"])
@pytest.mark.thorough
def test_the_mutants_do_not_depend_on_the_number_of_workers(make_project, name):
    project = make_project(scenarios.SELF_CONTAINED[name].files)
    one, two = (
        [
            (mutant["id"], mutant["status"], mutant["killed_by"])
            for mutant in MUTATE.run(project, "--no-cache", "-j", workers).json["mutants"]
        ]
        for workers in "12"
    )
    assert one == two
    assert {"killed", "survived"} <= {status for _, status, _ in one}


@pytest.mark.thorough
def test_a_slow_import_is_not_taken_for_a_hang(make_project):
    project = make_project(
        {
            "shop.py": "LIMIT = 2 + 3\n",
            "test_shop.py": """
                import time

                from shop import LIMIT

                started = time.process_time()
                while time.process_time() < started + 1.3:
                    pass

                def test_limit():
                    assert LIMIT == 5
            """,
        }
    )
    report = project.gaze("mutate", "--format=json", "--mutagens=arithmetic", "-j1")
    assert {mutant["status"] for mutant in report.json["mutants"]} == {"killed"}
