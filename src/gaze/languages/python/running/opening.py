"""Runs a Python project's tests clean, by the quickest way that works for them."""

from msgspec import structs

from gaze.engine.inputs import Syntax
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Suite
from gaze.languages.python.running import programs
from gaze.languages.python.running.client import NotDrivenError, Setup
from gaze.languages.python.running.failing_suite import NoPytestError
from gaze.languages.python.running.suite import DrivenSuite
from gaze.model.errors import Diagnostic, GazeError


def open_suite(pool: WorkerPool, setup: Setup, syntax: Syntax) -> Suite:
    root, given = pool.project.root, pool.project.settings.run.test_command
    if given:
        return _of_command(pool, setup, syntax, given)
    command = programs.own_script(root, setup.layout)
    if not command:
        try:
            return DrivenSuite(pool, setup, syntax)
        except NoPytestError as error:
            command = programs.unittest_command(root)
            try:
                suite = _of_command(pool, setup, syntax, command)
            except GazeError:
                raise error from None
    else:
        suite = _of_command(pool, setup, syntax, command)
    message = f"The tests are run with `{command}`; --test-command names another way."
    suite.diagnostics = [Diagnostic("test-command", message), *suite.diagnostics]
    return suite


def _of_command(pool: WorkerPool, setup: Setup, syntax: Syntax, command: str) -> Suite:
    from gaze.languages.python.running.command import CommandSuite

    cause = "it is not one Python program"
    if program := programs.arguments_of_python(command):
        if program[:2] == programs.PYTEST:
            driven = structs.replace(setup, arguments=(*program[2:], *setup.arguments))
        else:
            driven = structs.replace(setup, program=program)
        try:
            return DrivenSuite(pool, driven, syntax)
        except NotDrivenError as error:
            cause = str(error)
    suite = CommandSuite(pool, setup, syntax, command)
    message = (
        f"Gaze cannot choose among the tests of `{suite.name}`, because {cause}. So it is run "
        "whole for each edit, which is slower."
    )
    suite.diagnostics.append(Diagnostic("slow-start", message))
    return suite
