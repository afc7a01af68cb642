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


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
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


def test_django_runs_through_manage_py(make_project):
    project = make_project(DJANGO, bare=True)
    before = project.snapshot()
    assert statuses(project, "--test-command=python manage.py test") == {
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
