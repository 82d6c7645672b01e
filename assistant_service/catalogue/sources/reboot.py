"""Whether an update waits for a reboot."""

import re
from pathlib import Path

from assistant_service.catalogue.report import Finding, Level
from assistant_service.catalogue.sources import kernel

_CONTAINER_MARKS = (".dockerenv", "run/.containerenv", "run/systemd/container")


def _flavour(release: str) -> list[str]:
    return re.findall(r"[a-z]+", release)


def _version(release: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", release)]


def reboot_findings(root: Path) -> list[Finding]:
    running, step = kernel.release(root), "Reboot when it suits you."
    # Out-of-tree modules can leave an old kernel's folder behind, but not its `kernel` subfolder.
    installed = [
        each.parent.name for base in ("usr/lib", "lib") for each in kernel.entries(root / base, "modules/*/kernel")
    ]
    if not any((root / mark).exists() for mark in _CONTAINER_MARKS):
        newer = [
            each for each in installed if _flavour(each) == _flavour(running) and _version(each) > _version(running)
        ]
        if newer:
            what = f"A reboot is needed: kernel {max(newer, key=_version)} is installed, but {running} is running."
            if running in installed:
                return [Finding(Level.NOTICE, what, step)]
            return [Finding(Level.WARNING, f"{what} Its modules are gone, so new devices may not work.", step)]
    if (root / "run/reboot-required").exists():
        return [Finding(Level.NOTICE, "A reboot is needed to finish an update.", step)]
    return []
