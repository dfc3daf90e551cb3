"""How many processes this machine has room for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MB = 2**20
_PROCESS_MIN_BYTES = 400 * _MB
_BYTES_PER_ROW = 2_000
_ROWS_MAX_BYTES = 3_000 * _MB  # The rest of a large org's rows stay on disk.

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# For cgroups version 2 and version 1, by the controller that /proc/self/cgroup names: the file with the
# limit, the file with the usage, and the statistic for the part of that usage which is only file cache.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def processes(wanted: int | None, rows: int) -> int:
    """How many processes to use, this one included, for an org with this many rows."""
    most = min(cores(), processes_in_memory(rows))
    return min(wanted or most, most)


def cores() -> int:
    """The cores that this process may use, given its CPU affinity and any container quota."""
    from loky import cpu_count

    return int(cpu_count())


def processes_in_memory(rows: int) -> int:
    """How many processes, this one included, fit in memory if each holds an org with this many rows."""
    import psutil

    free = min([psutil.virtual_memory().available, *_cgroup_room()])
    used = psutil.Process().memory_info().rss
    each = max(used * 3 // 2, _PROCESS_MIN_BYTES) + min(rows * _BYTES_PER_ROW, _ROWS_MAX_BYTES)
    return max((free + used) // each, 1)


def _cgroup_room() -> Iterator[int]:
    """The bytes that are left under each memory limit of this process's control groups, as in a container."""
    try:
        groups = [line.split(":", 2) for line in _OWN_CGROUPS.read_text().splitlines()]
    except OSError:
        return
    for _, controller, name in groups:
        if controller in _CGROUP_FILES:
            limit, usage, cache = _CGROUP_FILES[controller]
            own = Path(name.lstrip("/"))
            for folder in (_CGROUPS / controller / each for each in (own, *own.parents)):
                with suppress(OSError, ValueError):  # The group is not visible here, or its limit is "max".
                    room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                    yield room + _statistic(folder, cache)


def _statistic(folder: Path, name: str) -> int:
    with suppress(OSError):
        for line in (folder / "memory.stat").read_text().splitlines():
            if line.startswith(f"{name} "):
                return int(line.split()[1])
    return 0
