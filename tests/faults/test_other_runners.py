"""`--test-command` runs suites that are not pytest's."""

import pytest

SHOP = """
    def total(a, b):
        return a + b

    def unasserted(a, b):
        return a * b

    def untested(a, b):
        return a - b
"""
UNITTEST = {
    "shop.py": SHOP,
    "test_shop.py": """
        import unittest
        import shop

        class Totals(unittest.TestCase):
            def test_total(self):
                shop.unasserted(3, 4)
                with self.subTest():
                    self.assertEqual(shop.total(3, 4), 7)
    """,
}
DJANGO = {
    "manage.py": """
        import os, sys
        from django.core.management import execute_from_command_line

        os.environ["DJANGO_SETTINGS_MODULE"] = "site_settings"
        execute_from_command_line(sys.argv)
    """,
    "site_settings.py": """
        INSTALLED_APPS = ["store"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
        DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
    """,
    "store/__init__.py": "",
    "store/models.py": """
        from django.db import models

        class Order(models.Model):
            price = models.IntegerField()

            def total(self, tax):
                return self.price + tax

            def unasserted(self):
                return self.price * 3
    """,
    "store/tests.py": """
        from django.test import TestCase
        from store.models import Order

        class Orders(TestCase):
            def test_total(self):
                Order.objects.create(price=3).unasserted()
                self.assertEqual(Order.objects.get().total(4), 7)
    """,
}


def statuses(project, command):
    result = project.gaze("mutate", "--format=json", "--mutagens=arithmetic", command)
    assert result.status == 0, str(result)
    return {(m["function"], m["status"], m["killed_by"]) for m in result.json["mutants"]}


@pytest.mark.parametrize("runner", ["unittest", "unittest && true", "pytest && true"])
def test_an_assertion_is_placed_under_a_command(make_project, runner):
    report = make_project(UNITTEST).check(f"--test-command=python -m {runner}")
    assert report.effect("total")["sites"][0]["assertion"] == "test_shop.py:8"
    assert report.verdict("unasserted") == "unchecked"
    assert report.verdict("untested") == "not_run"
    assert report.function("untested")["line_coverage"] == 0


def test_a_kill_names_its_unittest(make_project):
    assert statuses(make_project(UNITTEST), "--test-command=python -m unittest") == {
        ("total", "killed", "test_shop.Totals.test_total"),
        ("unasserted", "survived", None),
        ("untested", "not_covered", None),
    }


def test_django_runs_through_manage_py_with_no_settings(make_project):
    project = make_project(DJANGO, bare=True)
    before = project.snapshot()
    assert statuses(project, "--jobs=2") == {
        ("Order.total", "killed", "store.tests.Orders.test_total"),
        ("Order.unasserted", "survived", None),
    }
    assert project.snapshot() == before


def test_a_bare_exit_status_proves_no_assertion(make_project):
    command = "--test-command=python -c 'import shop; print(shop.total(3, 4))' | grep -qx 7"
    assert make_project({"shop.py": SHOP}).check(command).verdict("total") == "unknown"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("python -m unittest -k nothing", "no tests|NO TESTS"),
        ("no-such-program", "not found"),
        ("true", "without loading any source"),
    ],
)
def test_a_command_that_measures_nothing_is_refused(make_project, command, cause):
    stderr = make_project(UNITTEST).check(f"--test-command={command}", status=2).stderr
    assert any(words in stderr for words in cause.split("|"))


RUNTESTS = """
    import sys, unittest
    def run(name):
        suite = unittest.defaultTestLoader.loadTestsFromName(name)
        return unittest.TextTestRunner().run(suite).wasSuccessful()
    sys.exit(not all(map(run, {})))
"""
LOGGED = """
    import unittest, shop
    print("imported", file=open({0!r}, "a"))

    class Others(unittest.TestCase):
        def test_product(self):
            self.assertEqual(shop.unasserted(3, 4), 12)

        def test_nothing(self):
            print("ran", file=open({0!r}, "a"))
"""


def test_a_script_gets_a_warm_start_and_only_the_tests_that_matter(make_project, tmp_path):
    log = tmp_path / "log"
    log.touch()
    shop = SHOP.replace("a * b", "a * b + 1 - 1 + 2 - 2")
    files = {"runtests.py": RUNTESTS.format(["test_more"]), "test_more.py": LOGGED.format(str(log))}
    project = make_project({"shop.py": shop, **files})
    result = project.gaze("mutate", "--format=json", "-j1", "--allow-write", log)
    assert sum(each["status"] == "killed" for each in result.json["mutants"]) > 8
    assert (log.read_text().count("imported"), log.read_text().count("ran")) == (2, 3)


def test_a_script_that_runs_two_suites_is_run_whole_and_says_so(make_project):
    more = LOGGED.format("/dev/null")
    script = RUNTESTS.format(["test_shop", "test_more"])
    report = make_project({**UNITTEST, "runtests.py": script, "test_more.py": more}).check()
    assert report.verdict("total") == report.verdict("unasserted") == "checked"
    assert "more than one suite" in str(report.json["diagnostics"])


ON_POSTGRES = """
    INSTALLED_APPS = ["store"]
    DATABASES = {{
        "default": {{
            "ENGINE": "django.db.backends.postgresql",
            "NAME": "shop", "USER": "postgres", "HOST": "127.0.0.1", "PORT": {},
        }}
    }}
    DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
"""
FIRST_ROW = """
    from django.test import TestCase
    from store.models import Order

    class Orders(TestCase):
        def test_total(self):
            self.assertEqual(Order.objects.create(price=3).pk, 1)
            Order.objects.get().unasserted()
            self.assertEqual(Order.objects.get().total(4), 7)
"""


@pytest.mark.thorough
def test_django_on_postgres_gets_a_new_database_for_each_edit_and_leaves_none(
    make_project, postgres
):
    files = DJANGO | {
        "runtests.py": DJANGO["manage.py"].replace("(sys.argv)", "(['manage.py', 'test'])"),
        "site_settings.py": ON_POSTGRES.format(postgres.port),
        "store/tests.py": FIRST_ROW,
        "store/__init__.py": "AT_IMPORT = 1 + 2\n",
    }
    databases = postgres.sql("select datname from pg_database order by 1")
    arguments = "--format=json", "--mutagens=arithmetic", f"--allow-server={postgres.address}"
    report = make_project(files, bare=True).gaze("mutate", *arguments).json
    assert {(m["function"], m["status"]) for m in report["mutants"]} == {
        ("<module>", "survived"),
        ("Order.total", "killed"),
        ("Order.unasserted", "survived"),
    }
    assert "slow-start" not in str(report["diagnostics"])
    assert postgres.sql("select datname from pg_database order by 1") == databases
