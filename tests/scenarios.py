"""Tiny projects of the kinds that mislead test-running tools, with their right verdicts.

Each function in them has one effect of interest, and most projects pair effects that a test
asserts with one that it does not, so that neither answer can be given for all.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from support import Files, Link, Result

CHECKED, UNCHECKED, CRASH_ONLY, NOT_RUN = "checked", "unchecked", "crash_only", "not_run"


@dataclass(frozen=True)
class Scenario:
    files: Files
    verdicts: Mapping[str, str]
    """By function for its result, or by `function:EffectType` for another effect."""
    folder: str = "project"
    measured: frozenset[str] = frozenset({"shop.py"})
    """The files whose functions are reported."""
    without_arithmetic: frozenset[str] = frozenset()
    """The keys of `verdicts` whose functions have no arithmetic to mutate."""

    def verdicts_in(self, report: Result) -> dict[str, str]:
        found = {}
        for key in self.verdicts:
            function, _, effect_type = key.partition(":")
            found[key] = report.verdict(function, effect_type or "ReturnValue")
        return found


def functions(names: str) -> str:
    """A module of functions that each return their argument plus one."""
    return "".join(f"def {name}(n):\n    return n + 1\n\n\n" for name in names.split())


def checked(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), CHECKED)


PAIR = functions("asserted ignored")
PAIR_VERDICTS = {"asserted": CHECKED, "ignored": UNCHECKED}


def pair_tests(module: str = "shop") -> str:
    return (
        f"from {module} import asserted, ignored\n\n\n"
        "def test_asserted():\n    assert asserted(1) == 2\n\n\n"
        "def test_ignored():\n    ignored(1)\n"
    )


SIMPLE = Scenario({"shop.py": PAIR, "test_shop.py": pair_tests()}, PAIR_VERDICTS)


def simple_with(files: Files) -> Scenario:
    return Scenario({**SIMPLE.files, **files}, PAIR_VERDICTS)


def laid_out(
    source: str, module: str, test: str, others: Files, folder: str = "project"
) -> Scenario:
    files = {source: PAIR, test: pair_tests(module), **others}
    return Scenario(files, PAIR_VERDICTS, folder, frozenset({source}))


def pytest_options(*lines: str) -> Files:
    return {"pyproject.toml": "\n".join(["[tool.pytest.ini_options]", *lines, ""])}


ALREADY_FAILING = simple_with(
    {
        "test_broken.py": """
            import shop

            def test_broken():
                assert shop.ignored(1) == 99
        """
    }
)

FAILS_FROM_ITS_FIFTH_RUN = Scenario(
    {
        "shop.py": functions("a b c d e f"),
        "test_shop.py": """
            import os
            import shop

            def test_wears_out():
                shop.a(1), shop.b(1), shop.c(1), shop.d(1), shop.e(1), shop.f(1)
                with open(os.environ["RUN_COUNTER"], "a") as counter:
                    counter.write("x")
                assert os.path.getsize(os.environ["RUN_COUNTER"]) < 5
        """,
    },
    dict.fromkeys("abcdef", UNCHECKED),
)

KINDS_OF_TEST = Scenario(
    {
        **pytest_options('addopts = "--doctest-modules -p asyncio"'),
        "shop.py": functions("by_fixture by_parameter by_async by_case by_subtest by_xfail first")
        + 'def by_doctest(n):\n    """\n    >>> by_doctest(1)\n    2\n    """\n    return n + 1\n'
        + functions("second skipped"),
        "test_shop.py": """
            import unittest
            import pytest
            import shop

            @pytest.fixture
            def made():
                return shop.by_fixture(1)

            def test_fixture(made):
                assert made == 2

            @pytest.mark.parametrize("n", [0, 1])
            def test_parameter(n):
                result = shop.by_parameter(n)
                if n:
                    assert result == 2

            @pytest.mark.asyncio
            async def test_async():
                assert shop.by_async(1) == 2

            class AnyName(unittest.TestCase):
                def test_case(self):
                    self.assertEqual(shop.by_case(1), 2)

                def test_subtest(self):
                    for n in (1, 2):
                        with self.subTest(n=n):
                            self.assertEqual(shop.by_subtest(n), n + 1)

            @pytest.mark.xfail
            def test_expected_to_fail():
                assert shop.by_xfail(1) == "never"

            @pytest.mark.skip
            def test_skipped():
                assert shop.skipped(1) == 2

            STEPS = []

            def test_step_one():
                STEPS.append("one")

            def test_step_two_needs_step_one():
                shop.second(1)
                assert STEPS == ["one"]
                assert shop.first(1) == 2
        """,
    },
    {
        **checked("by_fixture by_parameter by_async by_case by_subtest by_doctest first"),
        "by_xfail": UNCHECKED,
        "second": UNCHECKED,
        "skipped": NOT_RUN,
    },
)

REACHED_INDIRECTLY = Scenario(
    {
        "shop.py": functions("without_environment in_thread in_child ignored_in_child"),
        "test_shop.py": """
            import os
            import subprocess
            import sys
            import threading
            from unittest import mock
            import shop

            def child(code):
                command = [sys.executable, "-c", "import shop; " + code]
                folder = os.path.dirname(__file__)
                return subprocess.check_output(command, cwd=folder, text=True).strip()

            def test_without_environment():
                with mock.patch.dict(os.environ, clear=True):
                    assert shop.without_environment(1) == 2

            def test_in_thread():
                results = []
                thread = threading.Thread(target=lambda: results.append(shop.in_thread(1)))
                thread.start()
                thread.join()
                assert results == [2]

            def test_in_child():
                assert child("print(shop.in_child(1))") == "2"

            def test_ignored_in_child():
                child("shop.ignored_in_child(1)")
        """,
    },
    {**checked("without_environment in_thread in_child"), "ignored_in_child": UNCHECKED},
)

RUN_BEFORE_THE_TEST = Scenario(
    {
        "shop.py": functions("for_constant for_field for_default for_table for_fixture ignored")
        + """
import dataclasses
import functools

LIMIT = for_constant(1)
UNUSED = ignored(1)
TABLE = {n: for_table(n) for n in range(3)}

@dataclasses.dataclass
class Box:
    size: int = for_field(1)

def order(quantity=for_default(1)):
    return quantity

def doubled(function):
    @functools.wraps(function)
    def wrapper(n):
        return function(n) * 2
    return wrapper

@doubled
def price(n):
    return n + 1
""",
        "test_shop.py": """
            import pytest
            import shop

            @pytest.fixture(scope="module")
            def shared():
                return shop.for_fixture(1)

            def test_that_only_sets_the_fixture_up(shared):
                pass

            def test_that_reuses_the_fixture(shared):
                assert shared == 2

            def test_constant():
                assert shop.LIMIT == 2

            def test_table():
                assert shop.TABLE == {0: 1, 1: 2, 2: 3}

            def test_field():
                assert shop.Box().size == 2

            def test_default():
                assert shop.order() == 2

            def test_wrapper():
                assert shop.price(1) == 4
        """,
    },
    {
        **checked("for_constant for_field for_default for_table for_fixture price"),
        "ignored": UNCHECKED,
    },
)

UNEVEN_TIMING = simple_with(
    {
        "test_shop.py": """
            import time
            import shop

            def test_asserted():
                time.sleep(0.005)
                assert shop.asserted(1) == 2

            def test_ignored():
                # A pause far beyond the clean run's time, as on a busy machine.
                time.sleep(0.005 if shop.ignored(1) == 2 else 0.2)
        """
    }
)

STATE_IN_THE_INTERPRETER = Scenario(
    {
        "shop.py": functions("pooled ignored_in_pool single_use registered")
        + """
import functools
from concurrent.futures import ThreadPoolExecutor

POOL = ThreadPoolExecutor(1)
POOL.submit(int).result()

@functools.cache
def cached(n):
    return n + 1

cached(1)
""",
        "test_shop.py": """
            import pytest
            import shop

            REGISTRY = set()

            def test_pooled():
                assert shop.POOL.submit(shop.pooled, 1).result() == 2

            def test_ignored_in_pool():
                assert shop.POOL.submit(shop.ignored_in_pool, 1).exception() is None

            def test_cached():
                assert shop.cached(1) == 2

            @pytest.mark.parametrize("numbers", [iter([1])])
            def test_single_use(numbers):
                shop.single_use(1)
                assert list(numbers) == [1]

            def test_registers_once():
                shop.registered(1)
                assert "entry" not in REGISTRY
                REGISTRY.add("entry")
        """,
    },
    {
        **checked("pooled cached"),
        **dict.fromkeys(["ignored_in_pool", "single_use", "registered"], UNCHECKED),
    },
)

RUNAWAYS = Scenario(
    {
        ".gaze.yaml": "run: {memory_limit_mb: 512}",
        "shop.py": functions("asserted appends prints"),
        "test_shop.py": """
            import shop

            def test_asserted():
                assert shop.asserted(1) == 2

            def test_appends_for_ever_when_wrong():
                hoard = []
                while shop.appends(1) != 2:
                    hoard.append(bytes(100_000))

            def test_prints_for_ever_when_wrong():
                while shop.prints(1) != 2:
                    print("x" * 1000)
        """,
    },
    {"asserted": CHECKED, "appends": CRASH_ONLY, "prints": CRASH_ONLY},
)

LEAVES_A_CHILD = simple_with(
    {
        "test_child.py": """
            import subprocess
            import sys
            import shop

            def test_leaves_a_child():
                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
                shop.ignored(1)
        """
    }
)

CALLS_GAZE = simple_with(
    {
        "test_nested.py": """
            import subprocess
            import sys

            def test_calls_gaze_on_this_very_project():
                subprocess.run([sys.executable, "-m", "gaze", "check", "-j", "1"])
        """
    }
)

PAUSES_UNDER_AN_EDIT = simple_with(
    {
        "test_pause.py": """
            import os
            import time
            import shop

            def test_says_so_and_pauses_when_wrong():
                if shop.ignored(1) != 2 and "PAUSED_FILE" in os.environ:
                    open(os.environ["PAUSED_FILE"], "w").close()
                    time.sleep(100)
        """
    }
)

# When a result is wrong, its test deletes the `.doomed` files of the working directory or the home
# folder. Whoever runs this must point HOME at a folder of their own.
EMPTIES_THE_WRONG_FOLDER = Scenario(
    {
        "data.doomed": "kept",
        "shop.py": functions("hits_project hits_home ignored"),
        "test_shop.py": """
            from pathlib import Path
            import shop

            def empty(folder):
                for file in folder.glob("*.doomed"):
                    file.unlink()

            def test_sees_no_damage_from_an_earlier_edit():
                shop.ignored(1)
                assert Path("data.doomed").exists()

            def test_project(tmp_path):
                empty(tmp_path if shop.hits_project(1) == 2 else Path.cwd())

            def test_home(tmp_path):
                empty(tmp_path if shop.hits_home(1) == 2 else Path.home())
        """,
    },
    dict.fromkeys(["hits_project", "hits_home", "ignored"], UNCHECKED),
)

DELETES_OUTSIDE_WHEN_WRONG = simple_with(
    {
        "test_outside.py": """
            import os
            import shop

            def test_outside():
                if shop.ignored(1) != 2:
                    os.remove(os.environ["OUTSIDE_FILE"])
        """
    }
)

WRITES_OUTSIDE = simple_with(
    {
        "test_outside.py": """
            import os

            def test_outside():
                with open(os.environ["OUTSIDE_FILE"], "w") as file:
                    file.write("written")
        """
    }
)

DELICATE_SYNTAX = Scenario(
    {
        "shop.py": '''
            from __future__ import annotations

            def annotated(n: Undefined, *, step: int = 1) -> Undefined:
                """Add a step."""
                def inner(m: AlsoUndefined): pass
                return n + step

            def steps():
                yield 1
                return 2

            async def stream():
                yield 1

            class Base:
                def size(self):
                    return 1

            class Box(Base):
                __secret = 5

                def size(self):
                    return super().size() + self.__secret

                def ignored(self):
                    return super().size() + self.__secret
        ''',
        "test_shop.py": """
            import asyncio
            import inspect
            import pytest
            import shop

            def test_signature():
                shop.annotated(1)
                assert list(inspect.signature(shop.annotated).parameters) == ["n", "step"]
                assert shop.annotated.__annotations__["return"] == "Undefined"
                assert shop.annotated.__kwdefaults__ == {"step": 1}
                assert shop.annotated.__doc__ == "Add a step."

            def test_generator_result():
                generator = shop.steps()
                next(generator)
                with pytest.raises(StopIteration) as stop:
                    next(generator)
                assert stop.value.value == 2

            def test_async_generator():
                async def collect():
                    return [item async for item in shop.stream()]

                assert asyncio.run(collect()) == [1]

            def test_super_and_private_names():
                assert shop.Box().size() == 6

            def test_ignored():
                try:
                    shop.Box().ignored()
                except (AttributeError, RuntimeError):
                    pytest.fail("the method lost its class")
        """,
    },
    {
        **checked("steps stream:AsyncGeneratorYield Base.size Box.size"),
        **dict.fromkeys(["annotated", "steps:GeneratorYield", "Box.ignored"], UNCHECKED),
    },
    without_arithmetic=frozenset(
        ["steps", "steps:GeneratorYield", "stream:AsyncGeneratorYield", "Base.size"]
    ),
)

SRC_LAYOUT = laid_out(
    "src/shop/cart.py", "shop.cart", "tests/test_a.py", {"src/shop/__init__.py": ""}
)

_NOT_OURS = [".tox/py/lib/a.py", "env/lib/a.py", "build/lib/shop/cart.py", "docs/conf.py"]

LAYOUTS = {
    "src": SRC_LAYOUT,
    "flat_among_clutter_under_dist": laid_out(
        "shop/cart.py",
        "shop.cart",
        "tests/test_a.py",
        {"shop/__init__.py": "", "env/pyvenv.cfg": "", **dict.fromkeys(_NOT_OURS, PAIR)},
        folder="dist/project",
    ),
    "pythonpath": laid_out(
        "lib/shop.py", "shop", "tests/test_a.py", pytest_options('pythonpath = ["lib"]')
    ),
    "namespace_package": laid_out("src/acme/shop/cart.py", "acme.shop.cart", "tests/test_a.py", {}),
    "tests_inside_the_package": laid_out(
        "shop/cart.py",
        "shop.cart",
        "shop/tests/test_a.py",
        {"shop/__init__.py": "", "shop/tests/__init__.py": "", "shop/tests/helpers.py": PAIR},
    ),
}

NEEDS_OTHER_FILES = simple_with(
    {
        ".gitignore": "local/\n",
        "data/prices.csv": "1",
        "local/secret.txt": "2",
        "dangling": Link("nowhere"),
        "test_files.py": """
            from pathlib import Path
            import shop

            def test_files():
                shop.ignored(1)
                assert Path("data/prices.csv").read_text() == "1"
                assert (Path(__file__).parent / "local/secret.txt").read_text() == "2"
                assert Path("dangling").is_symlink()
        """,
    }
)


def with_options(options: str) -> Scenario:
    coverage_files = {".coverage": "the user's data", "coverage.xml": "the user's report"}
    return simple_with({**pytest_options(f'addopts = "{options}"'), **coverage_files})


OPTIONS = {
    "coverage": with_options("-p pytest_cov --cov=shop --cov-report=xml --cov-fail-under=100"),
    "parallel_and_stop_early": with_options("-p xdist -n auto -x"),
    "random_order_and_importlib": with_options("-p randomly --import-mode=importlib"),
}

SELF_CONTAINED = {
    "single_file": SIMPLE,
    "kinds_of_test": KINDS_OF_TEST,
    "reached_indirectly": REACHED_INDIRECTLY,
    "run_before_the_test": RUN_BEFORE_THE_TEST,
    "state_in_the_interpreter": STATE_IN_THE_INTERPRETER,
    "runaways": RUNAWAYS,
    "delicate_syntax": DELICATE_SYNTAX,
    "needs_other_files": NEEDS_OTHER_FILES,
    **LAYOUTS,
    **OPTIONS,
}
"""The scenarios that need no flag, variable or preparation."""
