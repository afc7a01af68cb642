"""Checks that the code which no test was seen to run really does not run.

A tracer misses a process that does not load it, a test that removes it, and code that is compiled
from its bytecode. So every such statement is made to write its place down, and the suite is run.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import structs

from gaze.engine.pool import WorkerPool
from gaze.languages.python.running.clean_run import CleanRun
from gaze.languages.python.running.client import Client, Setup
from gaze.languages.python.running.messages import Record, Reply, Stage
from gaze.languages.python.source import Source
from gaze.model.code import Edit
from gaze.model.outcome import Goal

Lines = frozenset[int]

_SILENT = (ast.Global, ast.Nonlocal, ast.Pass)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_TRIPWIRE = (
    "import sys\nseen = vars(sys).setdefault('_gaze_seen', set())\n"
    "if {0!a} not in seen:\n seen.add({0!a})\n"
    " with open({1!a}, 'ab') as trace: trace.write({0!a})"
)


def confirm_unreached(
    pool: WorkerPool, setup: Setup, client: Callable[[int], Client], run: CleanRun, known: set[str]
) -> None:
    """Add to `run` what its trace missed. The `known` tests have been through this before."""
    record = run.forward
    wired = {
        file: (source, statements)
        for file in setup.layout.sources
        if (source := setup.source(file))
        if (statements := dict(_unreached(source.tree, _seen_lines(record, file))))
    }
    files = list(dict.fromkeys(file for name, file in record.tests if name not in known))
    # Running to its end also shows whether a program does more than run one suite.
    if not files or not (wired or setup.program):
        return
    is_free = not (run.order_dependent or run.servers or run.needs_one_worker or None in files)
    workers = min(pool.jobs, len(files), 2) if is_free else 1
    request = structs.replace(
        run.request,
        goal=Goal.EVERY,
        record=True,
        skip=run.request.skip | (known if is_free else set()),
        untraced=frozenset(name for name, _ in record.tests),
        clock_limit=30 + 10 * run.slowest_step,
        collection_limit=10 * run.collection_seconds,
    )

    def share(worker: int) -> Reply:
        trace = str(client(worker).trace_path)
        edits = [_wire(source, statements, trace) for source, statements in wired.values()]
        own = tuple(filter(None, files[worker::workers])) if is_free else None
        stage = Stage.BARE if run.stage is Stage.BARE else Stage.EARLY
        return client(worker).ask(stage, structs.replace(request, files=own), unseen=edits)

    others = [pool.submit(share, worker) for worker in range(1, workers)]
    lines = {
        file: {s.lineno: around for s, around in statements.items()}
        for file, (_, statements) in wired.items()
    }
    for reply in [share(0), *(each.result() for each in others)]:
        _learn(record, reply, lines, setup)


def _learn(
    record: Record, reply: Reply, wired: Mapping[str, Mapping[int, Lines]], setup: Setup
) -> None:
    failed = [each.position for each in reply.failures]
    if reply.record is None or reply.ending != "finished" or None in failed:
        record.is_blind = True
        return
    lost_tracer = set(record.untraced)
    hidden = {test for test in failed if test is not None and test >= 0}
    names = [name for name, _ in reply.record.tests]
    for file, groups in reply.record.reach.items():
        for ran, own_positions in groups:
            tests = [
                setup.positions[n] for t in own_positions if (n := names[t]) in setup.positions
            ]
            if missed := ran.intersection(wired.get(file, ())):
                record.reach.setdefault(file, []).append((missed, tests))
                hidden.update(tests)
                if lost_tracer.intersection(tests):
                    implied = (wired[file][line] for line in missed)
                    record.executed[file] = missed.union(record.executed.get(file, ()), *implied)
    record.untraced = sorted(lost_tracer | hidden)


def _seen_lines(record: Record, file: str) -> Lines:
    reached = (lines for lines, _ in record.reach.get(file, ()))
    return record.executed.get(file, frozenset()).union(*reached)


def _unreached(tree: ast.Module, seen: Lines) -> Iterator[tuple[ast.stmt, Lines]]:
    """The simple statements, each with the headers that lead to it."""
    pending: list[tuple[ast.AST, Lines]] = [(tree, frozenset())]
    while pending:
        node, headers = pending.pop()
        if inner := [each for name in _BLOCKS for each in getattr(node, name, ())]:
            headers = (
                (headers | {getattr(node, "lineno", 1)}) - seen if node is not tree else headers
            )
            pending += ((each, headers) for each in inner)
        elif isinstance(node, ast.stmt) and not _is_silent(node):
            lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            yield from [(node, headers)] * seen.isdisjoint(lines)


def _is_silent(statement: ast.stmt) -> bool:
    """It leaves no trace even when it runs, or must come first."""
    match statement:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None) | ast.ImportFrom("__future__"):
            return True
    return isinstance(statement, _SILENT)


def _wire(source: Source, statements: Iterable[ast.stmt], trace: str) -> Edit:
    pieces: list[bytes] = []
    done = 0
    for start, line in sorted((source.span(each)[0], each.lineno) for each in statements):
        code = _TRIPWIRE.format(f"{line} {source.file}\0".encode(errors="surrogateescape"), trace)
        pieces += source.raw[done:start], f"exec({code!a}, {{}}); ".encode()
        done = start
    return Edit(source.file, 0, done, b"".join(pieces), 0, 0)
