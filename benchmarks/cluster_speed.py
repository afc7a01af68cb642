"""`gaze mutate` on two Dask workers against local `-j 2`, both cold, and what a task costs.

The rates are over the wall time of the whole command, so the workers' clean runs count against
them. A task is one batch of mutants. Its cost is the processor time of the client and of the
scheduler between the first result and the last, less what the scheduler spends when idle.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
from common import ENVIRONMENT, GAZE, VERSIONS, Project, copy_of, measure, print_row, project
from distributed import Client, SchedulerPlugin

WORKERS = 2
IDLE_SECONDS = 5
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


class Sample(NamedTuple):
    clock: float
    client: float
    scheduler: float


class Meter(SchedulerPlugin):
    """Takes a sample, inside the scheduler, as each batch comes back."""

    name = "meter"

    def __init__(self) -> None:
        self.benchmark = os.getpid()
        self.client = None
        self.samples = []

    def transition(self, key, start, finish, *_, **__) -> None:
        if finish == "memory" and key.startswith("gaze-judge"):
            if self.client is None:
                children = psutil.Process(self.benchmark).children()
                self.client = next(each for each in children if "mutate" in each.cmdline())
            client = sum(self.client.cpu_times()[:2])
            self.samples.append((time.monotonic(), client, time.process_time()))


@contextmanager
def dask(folder: Path, *arguments: str) -> Iterator[None]:
    folder.mkdir()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            cwd=folder,
            env=ENVIRONMENT,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def cluster() -> Iterator[Client]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        found = str(folder / "scheduler.json")
        shared = f"--scheduler-file={found}"
        stack.enter_context(dask(folder / "scheduler", "scheduler", "--port=0", shared))
        for number in range(WORKERS):
            stack.enter_context(dask(folder / str(number), "worker", "--nthreads=1", shared))
        client = stack.enter_context(Client(scheduler_file=found, timeout=120))
        client.wait_for_workers(WORKERS, timeout=120)
        yield client


def mutate(subject: Project, options: list[str]) -> tuple[dict[str, str], float]:
    """The status of each mutant that needed a test, and the seconds of the run."""
    command = [*GAZE, "mutate", "--format=json", "--no-cache", "--python", subject.python]
    with copy_of(subject.root) as root:
        timing = measure([*command, *options], root)
    mutants = json.loads(timing.output)["mutants"]
    return {m["id"]: m["status"] for m in mutants if m["status"] != "not_covered"}, timing.seconds


def idle_share(client: Client) -> float:
    before = client.run_on_scheduler(time.process_time)
    time.sleep(IDLE_SECONDS)
    return (client.run_on_scheduler(time.process_time) - before) / IDLE_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", help=f"a folder, or one of {', '.join(VERSIONS)}")
    parser.add_argument("--python", type=Path, default=sys.executable, help="for a folder")
    parser.add_argument("--shard", metavar="I/N", help="only this part of the mutants")
    parser.add_argument("--skip-failing", action="store_true", help="as in gaze mutate")
    given = parser.parse_args()
    if given.project in VERSIONS:
        subject = project(given.project)
    else:
        root = Path(given.project).resolve()
        subject = Project(root.name, root, given.python.absolute())
    options = [f"--shard={given.shard}"] if given.shard else []
    options += ["--skip-failing"] * given.skip_failing

    local, local_seconds = mutate(subject, [*options, f"-j{WORKERS}"])
    with cluster() as client:
        client.register_plugin(Meter())
        remote, seconds = mutate(subject, [*options, f"--scheduler={client.scheduler.address}"])
        samples = client.run_on_scheduler(
            lambda dask_scheduler: dask_scheduler.plugins["meter"].samples
        )
        idle = idle_share(client)
    if len(samples) < 2:
        sys.exit("too few tasks to measure; take a larger shard")
    spent = Sample(*(last - first for first, last in zip(samples[0], samples[-1], strict=True)))
    each_ms = 1000 / (len(samples) - 1)
    figures = {
        "Project": subject.name,
        "Mutants": len(local),
        "Verdicts that differ": sum(local.get(id) != remote.get(id) for id in local | remote),
        "Local /s": len(local) / local_seconds,
        "Cluster /s": len(remote) / seconds,
        "Ratio": f"{local_seconds / seconds:.0%}",
        "Tasks": len(samples),
        "Worker ms/task": WORKERS * spent.clock * each_ms,
        "Client ms/task": spent.client * each_ms,
        "Scheduler ms/task": (spent.scheduler - idle * spent.clock) * each_ms,
    }
    print_row(*figures)
    print_row(*["---"] * len(figures))
    print_row(*figures.values())


if __name__ == "__main__":
    main()
