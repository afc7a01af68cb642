"""`python -m _gaze_worker.main DESCRIPTOR...`: as `python -m pytest`, taking orders from Gaze."""

import os
import sys

from .channel import Channel
from .stages import Worker


def main() -> None:
    descriptors = [int(argument) for argument in sys.argv[1:]]
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    worker = Worker([Channel(descriptor) for descriptor in descriptors])
    sys.argv = ["pytest", *worker.config["arguments"]]
    worker.before_pytest()

    import pytest

    from .plugin import Plugin

    worker.after_pytest(int(pytest.main(sys.argv[1:], plugins=[Plugin(worker)])))


if __name__ == "__main__":
    main()
