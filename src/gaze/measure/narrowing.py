"""What `--function`, `--diff` and `--shard` keep, and the scope that a report states."""

import difflib
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence

from gaze.measure.runs import TestRuns
from gaze.model.code import Function
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.plan import Plan
from gaze.model.project import Project
from gaze.model.scope import Scope, Shard, ShardStamp
from gaze.project.digests import digest


class Narrowing:
    def __init__(
        self, project: Project, plan: Plan, sources: Mapping[str, str], runs: TestRuns
    ) -> None:
        self._project, self._plan, self._sources = project, plan, sources
        self._shard = None if plan.shard is None else Shard.parse(plan.shard)
        self._changes = None
        if plan.diff is not None:
            from gaze.measure.affected import Affected

            self._changes = Affected(project, plan, plan.diff, runs)

    def named(self, functions: Sequence[Function]) -> list[Function]:
        names = self._plan.functions
        if not names:
            return list(functions)
        known = {spelling for function in functions for spelling in _spellings(function)}
        for name in names:
            if name not in known:
                remedy = suggestion(name, known, "check the name and the paths")
                raise GazeError(f"no function is named {name}; {remedy}")
        return [function for function in functions if not _spellings(function).isdisjoint(names)]

    def keeps_lines(self, file: str, first_line: int, last_line: int) -> bool:
        return self._changes is None or self._changes.touches(file, first_line, last_line)

    def keeps_file(self, file: str) -> bool:
        return self.keeps_lines(file, 1, sys.maxsize)

    def in_shard(self, identity: str) -> bool:
        return self._shard is None or self._shard.holds(identity)

    def relevant(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """With the project's own. An unread file hides nothing from a diff that leaves it alone."""
        doubts = self._changes.doubts() if self._changes else []
        return [
            each
            for each in (*self._project.diagnostics, *diagnostics, *doubts)
            if not (each.unmeasured and each.file) or self.keeps_file(each.file)
        ]

    def scope(self, chosen: Sequence[object], diagnostics: Sequence[Diagnostic]) -> Scope:
        """`chosen` identifies what all the shards measure together."""
        unread = [each for each in diagnostics if each.unmeasured]
        if unread and not chosen:
            causes = "".join(f"\n{d.file}:{d.line or 1}: {d.message}" for d in unread)
            raise GazeError(f"found no functions to measure{causes}")
        if self._changes and not chosen:
            self._changes.require_passing_tests()
        stamp = None
        if shard := self._shard:
            run = self._project.settings.run
            how = run.test_args, run.test_command, run.skip_failing, run.mutation_timeout
            factor, sources = run.timeout_factor, digest(sorted(self._sources.items()))
            stamp = ShardStamp(shard.number, shard.total, sources, digest(chosen, how, factor))
        plan = self._plan
        return Scope(
            narrowed_by=self._arguments(),
            nothing_changed=self._changes is not None and not chosen,
            shard=stamp,
            static=plan.faults == "effects" and not (plan.is_proof or plan.line_coverage),
        )

    def _arguments(self) -> tuple[str, ...]:
        """What the project's own settings leave out is not part of its whole."""
        plan, settings = self._plan, self._project.settings
        targets = () if "." in self._project.targets else self._project.targets
        arguments = [
            *sorted(targets),
            *(f"--function {name}" for name in sorted(plan.functions)),
            *(f"--id {name}" for name in sorted(plan.mutant_ids)),
        ]
        if plan.diff is not None:
            arguments.append(f"--diff {plan.diff}")
        if plan.coverage_file and plan.faults == "mutants":
            arguments.append("--coverage-profile")
        for key, flag, values in (
            ("paths.exclude", "--exclude", settings.paths.exclude),
            ("mutate.mutagens", "--mutagens", settings.mutate.mutagens),
            ("run.test_args", "--", settings.run.test_args),
        ):
            if key in self._project.overridden and values:
                arguments.append(f"{flag} {shlex.join(values)}")
        return tuple(arguments)


def suggestion(name: str, known: Iterable[str], otherwise: str) -> str:
    nearest = difflib.get_close_matches(name, sorted(known), n=1)
    return f"did you mean {nearest[0]}?" if nearest else otherwise


def _spellings(function: Function) -> set[str]:
    plain = function.name.partition("#")[0]
    names = {function.name, plain, function.short_name, plain.replace("(*", "").replace(")", "")}
    qualified = {f"{function.package}.{name}" for name in names}
    return names | qualified | {f"{function.file}:{name}" for name in names}
