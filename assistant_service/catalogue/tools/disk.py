"""How full the disks are, and with what."""

import math
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from assistant_service.catalogue import thresholds
from assistant_service.catalogue.display import GIB, MIB, bar, mib, percent, size, table
from assistant_service.catalogue.privacy import anonymous, from_home
from assistant_service.catalogue.report import Finding, Level, present, report
from assistant_service.catalogue.sources.mounts import Mount, Space, mounts, spaces
from assistant_service.catalogue.sources.space_hogs import Hog, space_hogs
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Outcome
from assistant_service.core.errors import AssistantError

_SHOWN = 20
_GLANCE_SECONDS = 0.15
_SEARCH_SECONDS = 0.6
_QUIET_TMPFS_PERCENT = 50


def _used(space: Space) -> int:
    """As df counts it: blocks that are reserved for root are neither used nor free."""
    return math.ceil(100 * space.used / (space.used + space.free)) if space.used else 0


def _inodes_used(space: Space) -> int | None:
    return (
        percent(space.inodes - space.free_inodes, space.inodes) if space.inodes >= max(space.free_inodes, 1) else None
    )


def _worth_showing(mount: Mount, space: Space) -> bool:
    if mount.kind != "tmpfs":
        return True
    busy = _fullness(space) >= _QUIET_TMPFS_PERCENT or space.used >= 100 * MIB
    return busy or mount.read_only or mount.path in ("/", "/tmp")


def _fullness(space: Space) -> int:
    return max(_used(space), _inodes_used(space) or 0)


def _short_of_inodes(space: Space) -> str:
    inodes = _inodes_used(space)
    return f", {inodes}% of inodes used" if thresholds.INODES_USED.level(inodes) else ""


def _name(context: Context, mount: Mount, limit: int = 100) -> str:
    return anonymous(from_home(mount.path, context.paths.home), limit)


def _for_a_shell(name: str) -> str:
    """~ and * stay outside the quotes, so that the shell puts back what they stand for."""
    tilde = "~/" if name.startswith("~/") or name == "~" else ""
    return tilde + "*".join(part and shlex.quote(part) for part in name[len(tilde) :].split("*"))


def _summary(context: Context, disks: list[tuple[Mount, Space]]) -> str:
    told = [
        f"{_name(context, mount, 30)} is {_used(space)}% full ({size(space.free)} free{_short_of_inodes(space)})"
        for mount, space in disks
        if not mount.read_only and (mount.kind != "tmpfs" or thresholds.DISK_USED.level(_fullness(space)))
    ]
    locked = [f"{_name(context, mount, 30)} is read-only" for mount, _ in disks if mount.forced_read_only]
    return f"Disk: {', '.join(told[:2] + locked[:2]) or 'no disk gave its size'}."


def _amount(hog: Hog) -> str:
    return size(hog.size) if hog.complete else f"at least {size(hog.size)}"


def _hogs_on(root: Path, mount: Mount, hogs: list[Hog]) -> list[Hog]:
    devices = {mount.device}
    with suppress(OSError):  # btrfs gives each subvolume a device number that the mount table does not show
        devices.add((root / mount.path.lstrip("/")).stat().st_dev)
    return [hog for hog in hogs if hog.device in devices]


def _findings(context: Context, mount: Mount, space: Space, hogs: list[Hog]) -> Iterator[Finding]:
    name = _name(context, mount)
    word = _for_a_shell(name)
    if mount.forced_read_only:
        what = f"{name} is read-only, though it was meant to be writable. That often follows a disk error."
        yield Finding(Level.CRITICAL, what, "Back up what matters, then read why: journalctl -k -p err")
    if mount.read_only:
        return
    if level := thresholds.DISK_USED.level(_used(space)):
        big = [hog for hog in _hogs_on(context.root, mount, hogs) if hog.size >= max(space.used / 100, MIB)][:2]
        held = "".join(f"; the {hog.name} holds {_amount(hog)}" for hog in big)
        step = (
            f"Start with the {big[0].name}: {big[0].remedy}"
            if big
            else f"See what fills it: du -xh -d1 {word} | sort -h"
        )
        level = thresholds.DISK_ROOMY.level(space.free / GIB) or level
        yield Finding(level, f"{name} is {_used(space)}% full, with {size(space.free)} free{held}.", step)
    if level := thresholds.INODES_USED.level(inodes := _inodes_used(space)):
        what = f"{name} has used {inodes}% of its inodes: it holds too many files, whatever their size."
        yield Finding(level, what, f"See where they are: du --inodes -x -d2 {word} | sort -n | tail")


def explain_disk(context: Context) -> Outcome:
    mounted = mounts(context.root)
    if mounted is None:
        raise AssistantError("tool.unavailable", "Disk figures are unavailable: the mount table cannot be read.")
    answers = spaces(context.root, mounted)
    silent = [_name(context, mount) for mount in mounted if mount not in answers]
    disks = [(mount, space) for mount, space in answers.items() if space and _worth_showing(mount, space)]
    disks.sort(key=lambda each: (each[0].read_only and not each[0].forced_read_only, -_fullness(each[1])))
    tight = any(thresholds.DISK_USED.level(_used(space)) and not mount.read_only for mount, space in disks)
    hogs = [
        hog
        for hog in space_hogs(context, _SEARCH_SECONDS if tight else _GLANCE_SECONDS)
        if hog.size >= MIB or not hog.complete
    ]
    findings = [finding for mount, space in disks for finding in _findings(context, mount, space, hogs)]
    step = "If its server or drive is gone, reconnect it or detach it with umount -l."
    findings += [
        Finding(Level.WARNING, f"{name} did not answer in time; programs that touch it may hang.", step)
        for name in silent
    ]
    disks = disks[:_SHOWN]
    return report(
        _summary(context, disks),
        table(
            (
                _name(context, mount, 40),
                bar(_used(space)),
                f"{size(space.free)} free of {size(space.used + space.free)}",
                anonymous(mount.kind) + (", read-only" if mount.read_only else _short_of_inodes(space)),
            )
            for mount, space in disks
        ),
        table(((hog.name, _amount(hog)) for hog in hogs), "The usual culprits"),
        findings=findings,
        result={
            "filesystems": [
                present(
                    mount=_name(context, mount),
                    type=anonymous(mount.kind),
                    usedPercent=_used(space),
                    usedMiB=mib(space.used),
                    freeMiB=mib(space.free),
                    inodesUsedPercent=_inodes_used(space),
                    readOnly=mount.read_only,
                )
                for mount, space in disks
            ],
            "notAnswering": silent,
            "culprits": [{"name": hog.name, "sizeMiB": mib(hog.size), "complete": hog.complete} for hog in hogs],
        },
    )


SYSTEM_DISK = Tool(
    "system_disk",
    ("system", "disk"),
    "Disk space and inodes, read-only or dead mounts, and the size of caches, journal and trash.",
    "diagnostics",
    explain_disk,
    fast=True,
    vocabulary=Vocabulary(
        sure="""ssd, hdd, nvme, hard drive|disk, disco duro, my|mi|the|el disk, enospc, erofs, inode, inodo,
        filesystem, file system, sistema de archivos|ficheros, df, ncdu, fstab, btrfs, ext4, xfs, nfs, tmp, tmpfs,
        coredumps, diskspace, no space left, quota exceeded, stale file handle, mountpoint, disk|drive|ssd|hdd|nvme|
        disco|partition|particion + space|full|usage|free|left|room|fill|espacio|lleno|libre|llena,
        no queda espacio, pacman|package|apt cache, cache de paquetes|pacman, root|home|boot|efi|var partition,
        journal + size|big|large|huge|space, read only file|mount,
        gb|gigs|gigas|gigabytes + free|left|libres|quedan, out of space|disk|storage, sin espacio,
        free|disk|storage space, espacio libre|disponible|insuficiente, space + left|remaining|free|@bytes,
        not enough space, low on space|storage|disk, nas, samba, cifs, sshfs, network share|mount|drive,
        failed to write, disk quota""",
        likely="""disk, disco, drive, storage, almacenamiento, space, espacio, partition,
        particion, mount, montado, montaje, trash, papelera, cache, read only, readonly, solo lectura, free up,
        liberar, clean up, cleanup, limpiar, out of room, room + left|enough|much|have|make, no cabe,
        no room, sin sitio|lugar,
        root|home|boot|var|raiz|folder|carpeta + full|lleno|llena|big|huge|fill|ocupa,
        cannot|cant|wont|unable|fail|couldnt|not + save|write, no + puedo|deja|puede + guardar|escribir|grabar,
        big|large|huge|biggest|largest files|folders, archivos grandes|pesados, what + delete, que + borrar, ocupa,
        fit|cabe|caben|entra + @bytes|game|juego|install|download|here|aqui,
        @bytes + back|clear|delete|reclaim|recover|recuperar|borrar|room|left|quedan, reclaim, clear out, junk,
        basura, bloat, folder|directory|carpeta|home|root + stuffed|packed|bloated|size|tamano|pesa|large,
        filling up, filled up, se lleno|llena, almost|nearly|casi full|lleno, sitio + queda|hay|tengo,
        usb|pendrive + mount|write|full|detect, root|home|var|raiz + at|al + 90|95|96|97|98|99|100""",
        related="@slow, write error|failed, @bytes, is|esta|says|dice + full|lleno",
    ),
)
