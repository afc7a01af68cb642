"""`python -m _gaze_worker.main DESCRIPTOR...`: runs a project's tests, taking orders from Gaze."""

import os
import sys
import traceback

from .channel import Channel
from .stages import Worker


def main() -> None:
    descriptors = [int(argument) for argument in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    worker = Worker([Channel(descriptor) for descriptor in descriptors])
    worker.before_framework()
    try:
        status = _run(worker, worker.config["program"], worker.config["arguments"])
    except Exception as error:
        traceback.print_exc()
        if worker.trial and worker.trial.request["edit"]:
            worker.end_if_uncollected([(worker.step_name, error)])
        status = 1
    worker.after_framework(status)


def _run(worker: Worker, program: list[str], arguments: list[str]) -> int:
    if program:
        from .unittests import run_program

        return run_program(worker, [*program, *arguments])
    sys.argv = ["pytest", *arguments]

    import pytest

    from .plugin import Plugin

    return int(pytest.main(arguments, plugins=[Plugin(worker)]))


if __name__ == "__main__":
    main()
