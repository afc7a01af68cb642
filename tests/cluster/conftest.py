"""A real Dask scheduler and real workers on loopback, each in a folder of its own."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import clean_environment

_SECONDS = 90
# As in the commands that `support` starts. Dask's watch on itself would only cost time.
_ENVIRONMENT = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "60s",
    "DASK_DISTRIBUTED__WORKER__MEMORY__MONITOR_INTERVAL": "60s",
}


def wait_until(condition):
    deadline = time.monotonic() + _SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Node:
    def __init__(self, folder, arguments):
        folder.mkdir()
        self.folder, self.log = folder, folder / "log"
        common = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *common],
                cwd=folder,
                env=clean_environment({"TMPDIR": str(folder), **_ENVIRONMENT}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def logged(self, pattern):
        return wait_until(lambda: re.search(pattern, self.log.read_text()))

    def registered(self):
        self.logged("Registered to")
        return self

    def kill(self):
        if self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def leftovers(self):
        """Gaze's scratch folders, and the processes that work in them."""
        found = list(self.folder.glob("gaze-*"))
        for directory in Path("/proc").glob("[0-9]*/cwd"):
            with contextlib.suppress(OSError):
                if str(directory.readlink()).startswith(f"{self.folder}/gaze-"):
                    found.append(directory)
        return found


class Cluster:
    wait_until = staticmethod(wait_until)

    def __init__(self, folder):
        self._folder = folder
        self._nodes = []
        self.scheduler = self._start(["scheduler", "--port=0"])
        self.address = self.scheduler.logged(r"Scheduler at: +(\S+)")[1]
        self.flag = f"--scheduler={self.address}"

    def _start(self, arguments):
        self._nodes.append(Node(self._folder / str(len(self._nodes)), arguments))
        return self._nodes[-1]

    def worker(self, *arguments):
        return self._start(["worker", self.address, "--nthreads=1", *arguments])

    def close(self):
        for node in self._nodes:
            node.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with contextlib.closing(Cluster(tmp_path_factory.mktemp("cluster").resolve())) as started:
        yield started
