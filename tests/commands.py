"""`gaze check` and `gaze mutate` behind one face, so that one test serves both."""

import time
from collections import defaultdict

from scenarios import CHECKED, CRASH_ONLY, NOT_RUN, UNCHECKED

_AS_VERDICT = {
    "killed": CHECKED,
    "survived": UNCHECKED,
    "not_covered": NOT_RUN,
    "timeout": CRASH_ONLY,
}


class Command:
    arguments: tuple[str, ...]

    def start(self, project, *arguments, **options):
        return project.start(*self.arguments, *arguments, **options)

    def run(self, project, *arguments, status=0, **options):
        result = project.gaze(*self.arguments, *arguments, **options)
        assert result.status == status, str(result)
        assert "Traceback (most recent call last)" not in result.stderr, str(result)
        return result


class Check(Command):
    arguments = ("check", "--format=json")

    def expected(self, scenario):
        return scenario.verdicts

    def found(self, scenario, report):
        return scenario.verdicts_in(report)

    def verdicts(self, report):
        return {function: verdict for (function, _, _), verdict in report.verdicts().items()}

    def files(self, report):
        return report.files

    def catchers(self, report, function):
        return str(report.effect(function)["checked_by"])


class Mutate(Command):
    """A function has a verdict when all its mutants agree, as they do in the scenarios."""

    arguments = ("mutate", "--format=json", "--mutagens=arithmetic")

    def expected(self, scenario):
        return {k: v for k, v in scenario.verdicts.items() if k not in scenario.without_arithmetic}

    def found(self, scenario, report):
        verdicts = self.verdicts(report)
        return {function: verdicts.get(function) for function in self.expected(scenario)}

    def verdicts(self, report):
        return {
            function: " and ".join(sorted(_AS_VERDICT.get(status, status) for status in found))
            for function, found in statuses(report).items()
        }

    def files(self, report):
        return {mutant["file"] for mutant in report.json["mutants"]}

    def catchers(self, report, function):
        return str([m["killed_by"] for m in report.json["mutants"] if m["function"] == function])


CHECK, MUTATE = Check(), Mutate()


def statuses(report):
    """The statuses of each function's mutants."""
    found = defaultdict(set)
    for mutant in report.json["mutants"]:
        found[mutant["function"]].add(mutant["status"])
    return dict(found)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
