"""The cores and memory that this process may use, within the limits of its control group."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")


def affinity() -> frozenset[int]:
    if hasattr(os, "sched_getaffinity"):
        return frozenset(os.sched_getaffinity(0))
    return frozenset(range(os.cpu_count() or 1))


CORES = affinity()
"""Read at import: with OMP_PROC_BIND, loading the C++ core narrows the affinity to one core."""


def core_quota(root: Path = CGROUPS) -> float:
    """How many cores' worth of time a container allows; infinite if there is no limit."""
    quotas = [math.inf]
    for folder in _control_groups(root, "cpu"):
        words = _words(folder / "cpu.max") or [
            *_words(folder / "cpu.cfs_quota_us"),
            *_words(folder / "cpu.cfs_period_us"),
        ]
        if len(words) == 2 and words[0].isdigit():
            quotas.append(int(words[0]) / int(words[1]))
    return min(quotas)


def usable_cores() -> int:
    return max(1, int(min(len(CORES), core_quota())))


def cache_bytes() -> int:
    """Of the last caches of these cores together."""
    caches = {}
    for core in CORES:
        levels = sorted(Path(f"/sys/devices/system/cpu/cpu{core}/cache").glob("index*"))
        size = "".join(_words(levels[-1] / "size")) if levels else ""
        if size.endswith("K") and size[:-1].isdecimal():
            caches[_text(levels[-1] / "shared_cpu_list")] = int(size[:-1]) << 10
    return sum(caches.values())


def memory_limit(root: Path = CGROUPS) -> int:
    """Bytes that the processes of this job can hold on this node."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for folder in _control_groups(root, "memory"):
        words = _words(folder / "memory.max") + _words(folder / "memory.limit_in_bytes")
        limits += [int(word) for word in words if word.isdigit()]
    return min(limits)


def peak_memory() -> int:
    words = _words(Path("/proc/self/status"))
    return 1024 * int(words[words.index("VmHWM:") + 1]) if "VmHWM:" in words else 0


def cpu_name() -> str:
    for line in _text(Path("/proc/cpuinfo")).splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return os.uname().machine


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and those above it, in versions 1 and 2 of the hierarchy."""
    yield from (root, root / controller)
    for line in _text(Path("/proc/self/cgroup")).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            base, group = root / controller if controllers else root, Path(name.lstrip("/"))
            yield from (base / folder for folder in (group, *group.parents))


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _words(path: Path) -> list[str]:
    return _text(path).split()
