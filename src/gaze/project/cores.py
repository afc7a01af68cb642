"""How many processors a run can keep busy."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# Each gives a quota and a period. The quota is `max` or -1 where there is none.
_QUOTA_FILES = {"": ("cpu.max",), "cpu": ("cpu.cfs_quota_us", "cpu.cfs_period_us")}


def usable_cores(system: Path = Path("/")) -> int:
    """A container sees every core of its host, whatever share of them its quota allows."""
    seen = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([seen or 1, *_quotas(system)])


def _quotas(system: Path) -> Iterator[int]:
    for folder, files in _control_groups(system):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((folder / f).read_text() for f in files).split())
            if quota > 0:
                yield math.ceil(quota / period)


def _control_groups(system: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Ours and those above it. A container may have its own mounted as the topmost."""
    with suppress(OSError):
        for line in os.fsdecode((system / "proc/self/cgroup").read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            group = PurePosixPath(path.lstrip("/"))
            for controller in _QUOTA_FILES.keys() & controllers.split(","):
                for each in (group, *group.parents):
                    yield system / "sys/fs/cgroup" / controller / each, _QUOTA_FILES[controller]
