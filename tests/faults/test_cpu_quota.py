"""The files are those that Linux shows a process in a container."""

import os

import pytest
from support import write_files

from gaze.project.cores import usable_cores

V1 = "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n3:cpuset:/\n0::/\n"
PERIOD = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/\n", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "50000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 64),
        ("0::/\n", {"cpu.max": "9900000 100000\n"}, 64),
        ("0::/pod/a:b\n", {"pod/cpu.max": "250000 100000\n", "pod/a:b/cpu.max": "max 100000\n"}, 3),
        (V1, {"cpu/cpu.cfs_quota_us": "400000\n", **PERIOD}, 4),
        (V1, {"cpu/cpu.cfs_quota_us": "-1\n", **PERIOD}, 64),
        (None, {}, 64),
    ],
)
def test_workers_follow_the_tightest_quota(tmp_path, monkeypatch, groups, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    write_files(tmp_path / "sys/fs/cgroup", files)
    write_files(tmp_path, {"proc/self/cgroup": groups} if groups else {})
    assert usable_cores(tmp_path) == cores
