"""Gives each fork of a Django test run the test databases as a new run would have them."""

import builtins
import sys
from typing import Any

_SUFFIX = "gaze"


def replace_leftovers() -> None:
    """Django asks before it replaces the test database that a stopped run has left."""
    ask = builtins.input

    def answer(*prompt: object) -> str:
        return "yes" if "try deleting the test database" in str(prompt) else ask(*prompt)

    builtins.input = answer


class Databases:
    """Forks cannot share a connection, and one that stays open keeps Gaze from forking."""

    def __init__(self) -> None:
        made, is_kept = _made_by_runner()
        # Only PostgreSQL copies a database in less time than the migrations take.
        self.copied = [each for each in made if each.vendor == "postgresql" and not is_kept]
        for connection in self.copied:
            connection.creation.clone_test_db(_SUFFIX, verbosity=0, autoclobber=True)
        released = {each.settings_dict["NAME"] for each in (made if is_kept else self.copied)}
        django: Any = sys.modules.get("django.db")
        for connection in django.connections.all() if django else ():
            if connection.vendor == "sqlite" or connection.settings_dict["NAME"] in released:
                connection.close()

    def renew(self) -> None:
        """A rollback leaves sequences as they are, and a test that is stopped leaves its rows."""
        self._execute("DROP DATABASE IF EXISTS {0}", "CREATE DATABASE {0} TEMPLATE {1}")

    def drop(self) -> None:
        self._execute("DROP DATABASE IF EXISTS {1}", "DROP DATABASE IF EXISTS {0}")

    def _execute(self, *statements: str) -> None:
        for connection in self.copied:
            copy = connection.creation.get_test_db_clone_settings(_SUFFIX)
            names = [connection.ops.quote_name(s["NAME"]) for s in (connection.settings_dict, copy)]
            with connection._nodb_cursor() as cursor:
                for statement in statements:
                    cursor.execute(statement.format(*names))


def _made_by_runner() -> tuple[list[Any], bool]:
    """The connections whose databases Django has made for this run, and whether it keeps them.

    Any other connection may lead to real data. Django tells which only in a local variable.
    """
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__") != "django.test.runner":
        frame = frame.f_back
    while frame and "old_config" not in frame.f_locals:
        frame = frame.f_back
    config = frame.f_locals["old_config"] if frame else None
    if not isinstance(config, list):
        return [], False
    made = [own for own, real, is_first in config if is_first and own.settings_dict["NAME"] != real]
    return made, getattr(frame.f_locals.get("self"), "keepdb", True)
