"""Runs Gaze, and adds up where the seconds of its workers go.

The floor is the time of the tests that must run: for a fault that is caught, the test that catches
it, once; for any other, each test that reaches it, once. In Go that includes starting them.
Usage: python benchmarks/shares.py FILE_FOR_JSON GAZE_ARGUMENT...
"""

import json
import resource
import sys
import threading
import time
from collections import Counter
from pathlib import Path

from gaze.cli.main import main
from gaze.engine.confirmation import ConfirmingWorker
from gaze.languages.go.running.launcher import Launcher
from gaze.languages.go.running.toolchain import Builder
from gaze.languages.python.running.client import Client
from gaze.model.outcome import Ending

began, seconds, fault = time.perf_counter(), Counter(), threading.local()
judge, ask, launch, build = ConfirmingWorker._judge, Client.ask, Launcher._run, Builder.run


def timed_judge(worker, order):
    started = time.perf_counter()
    seconds.setdefault("start", started - began)
    fault.runs, fault.failing = {}, set()
    trials = judge(worker, order)
    endings = {trial.ending for trial in trials if trial.settles(order.goal)}
    kind = "caught" if endings - {Ending.HUNG} else "hangs" if endings else "uncaught"
    seconds[kind] += time.perf_counter() - started
    if kind == "caught":
        seconds["floor"] += min((fault.runs[test] for test in fault.failing), default=0)
    elif kind == "uncaught":
        seconds["floor"] += sum(fault.runs.values())
    del fault.runs
    return trials


def note(tests, taken, has_failed):
    if hasattr(fault, "runs"):
        fault.runs[tests] = min(taken, fault.runs.get(tests, taken))
        fault.failing.update([tests] * has_failed)


def timed_ask(client, stage, request, edit=None, unseen=()):
    reply = ask(client, stage, request, edit, unseen)
    failing = {each.name for each in reply.failures}
    for step in reply.steps if edit else ():
        if step.position is not None:
            note(step.name, step.seconds, step.name in failing)
    return reply


def timed_launch(launcher, built, step, switch, *rest):
    run = launch(launcher, built, step, switch, *rest)
    note(step, run.seconds / switch.turns, run.transcript.status != 0)
    return run


def timed_build(*arguments):
    started = time.perf_counter()
    try:
        return build(*arguments)
    finally:
        seconds["builds"] += time.perf_counter() - started


ConfirmingWorker._judge, Client.ask = timed_judge, timed_ask
Launcher._run, Builder.run = timed_launch, timed_build
destination = Path(sys.argv.pop(1))
try:
    main()
finally:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    destination.write_text(json.dumps({**seconds, "megabytes": megabytes}))
