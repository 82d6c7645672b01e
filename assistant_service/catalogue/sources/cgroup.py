"""The limits that a container or a slice puts on us, under either version of cgroups."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from assistant_service.catalogue.sources.kernel import COUNT, counters, number, rows


@dataclass(frozen=True)
class MemoryLimit:
    total: int
    used: int
    cache: int
    shared: int | None


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """Our own group and each above it: the tightest limit may be on any of them."""
    for controllers, path in rows(root / "proc/self/cgroup", r"\d+:([\w,=]*):(.*)"):
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / each for each in (own, *own.parents))


def memory_limit(root: Path, installed: int) -> MemoryLimit | None:
    limits = []
    for group in _groups(root, "memory"):
        total = number(group / "memory.max") or number(group / "memory.limit_in_bytes")
        charged = number(group / "memory.current") or number(group / "memory.usage_in_bytes")
        if total and charged and total < installed:
            stat = counters(group / "memory.stat")
            stat |= {name.removeprefix("total_"): value for name, value in stat.items() if name.startswith("total_")}
            cache = sum(stat.get(name, 0) for name in ("active_file", "inactive_file", "slab_reclaimable"))
            limits.append(MemoryLimit(total, max(charged - cache, 0), cache, stat.get("shmem")))
    return min(limits, key=lambda limit: limit.total, default=None)


def core_limit(root: Path) -> float | None:
    limits = []
    for group in _groups(root, "cpu"):
        if quotas := rows(group / "cpu.max", rf"({COUNT}) (?!0)({COUNT})"):
            limits += [int(quota) / int(period) for quota, period in quotas]
        elif (old_quota := number(group / "cpu.cfs_quota_us") or 0) > 0:
            limits.append(old_quota / (number(group / "cpu.cfs_period_us") or 100_000))
    return min(limits, default=None)
