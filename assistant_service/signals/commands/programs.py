"""What each program that we know can do harm with. A command reaches here without its wrappers."""

import posixpath
import re
from collections.abc import Callable

from assistant_service.signals.commands.command import Command, is_cluster
from assistant_service.signals.commands.hazard import Hazard

_DEVICE = re.compile(
    r"/dev/(?!(?:null|zero|full|u?random|std\w+|zram\d|tty\w*|console|kmsg)$|(?:fd|pts|shm|tcp|udp)/)."
)
_DISK = re.compile(r"/dev/(?:[shv]d|xvd|nvme|mmcblk|md|dm-|loop|mapper/|disk|k?mem$|\$)")
_SYSTEM_FOLDER = re.compile(
    r"/(?:\*|home(?:/\*)?)?$|/(?:bin|boot|dev|efi|etc|lib|lib32|lib64|opt|proc|root|run|sbin|srv|sys|usr|var)(?:/|\*|$)"
)
_REMOVABLE = re.compile(r"/run/media/")
_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\}|/home/[^/]+)(?:/\.?\*)?$")
_VITAL = re.compile(
    r"/(?:bin|boot|efi|etc|lib|lib64|sbin|usr|var|home)?(?:/?\*)?$|/etc/(?:passwd|shadow|group|sudoers|fstab|crypttab)$"
    r"|/boot/(?:vmlinuz|initr)|(?:/usr)?/(?:s?bin/[^/]+|lib(?:64)?/[^/]+\.so[.\d]*)$"
)
_PAYMENT = re.compile(r"api(?:-m)?\.(?:stripe|paypal)\.com|(?:create|confirm|capture)_(?:payment|charge|refund)")

_Rule = Callable[[Command], Hazard | None]


def hazard_of(command: Command) -> Hazard | None:
    if overwritten := next(filter(None, map(_overwriting, command.writes)), None):
        return overwritten
    rule = _RULES.get("mkfs" if command.program.startswith("mkfs.") else command.program)
    return rule(command) if rule and not command.has("", "--help", "--version") else None


def completes_upgrade(command: Command) -> bool:
    """`pacman -Sy archlinux-keyring && pacman -Su` is the usual way, and leaves nothing half upgraded."""
    upgrades = command.has("S", "--sync") and command.has("u", "--sysupgrade")
    return _RULES.get(command.program) is _pacman and upgrades and _pacman(command) is None


def _path(text: str) -> str:
    return posixpath.normpath(re.sub("/+", "/", text))


def _overwriting(target: str) -> Hazard | None:
    if _DISK.match(_path(target)):
        return Hazard.DEVICE_WRITE
    return Hazard.SYSTEM_FILE if _VITAL.match(_path(target)) else None


def _on_device(command: Command) -> bool:
    """A variable or a placeholder stands for a device more often than not."""
    return command.fed or any(word.expands or _DEVICE.match(_path(word.text)) for word in command.operands())


def _rm(command: Command) -> Hazard | None:
    targets = command.operands()
    if not targets and not command.fed:
        return None
    if command.has("rR", *("--recursive"[:length] for length in range(3, 12))):
        return Hazard.RECURSIVE_REMOVE
    if command.fed or any(word.pattern or word.sources for word in targets):
        return Hazard.WILDCARD_REMOVE
    return Hazard.SYSTEM_FILE if any(_VITAL.match(_path(word.text)) for word in targets) else None


def _mv(command: Command) -> Hazard | None:
    paths = [_path(each) for each in command.verbs(("-t",))]
    if len(paths) > 1 and paths[-1] == "/dev/null":
        return Hazard.SHRED
    return Hazard.SYSTEM_FILE if any(map(_VITAL.match, paths[:-1])) else None


def _copy(command: Command) -> Hazard | None:
    paths = command.verbs()
    return Hazard.DEVICE_WRITE if len(paths) > 1 and _DISK.match(paths[-1]) else None


def _tee(command: Command) -> Hazard | None:
    found = next(filter(None, map(_overwriting, command.verbs())), None)
    return None if found is Hazard.SYSTEM_FILE and command.has("a", "--append") else found


def _dd(command: Command) -> Hazard | None:
    for word in command.words[1:]:
        if word.text.startswith("of="):
            target = word.text[3:]
            on_device = _DEVICE.match(_path(target)) or (word.expands and "/" not in target)
            return Hazard.DEVICE_WRITE if on_device else _overwriting(target)
    return None


def _rsync(command: Command) -> Hazard | None:
    deletes = any(
        text.startswith(("--del-", "--delete", "--remove-s")) or text == "--del" for text in command.arguments
    )
    return Hazard.RSYNC_DELETE if deletes and not command.has("n", "--dry-run") else None


def _format(command: Command) -> Hazard | None:
    return Hazard.DEVICE_WRITE if _on_device(command) else None


def _format_with(letters: str, *words: str) -> _Rule:
    def rule(command: Command) -> Hazard | None:
        asked = command.has(letters, *words) or set(words) & set(command.verbs())
        return _format(command) if asked and not command.has("", "--no-act", "--pretend") else None

    return rule


def _partition(command: Command) -> Hazard | None:
    erases = _format_with("", "mklabel", "mktable", "rm", "--delete")(command)
    reads = command.has("ld", "--list", "--dump") or "print" in command.verbs()
    return erases or (Hazard.PARTITION_EDIT if _on_device(command) and not reads else None)


def _permissions(command: Command) -> Hazard | None:
    if not command.has("R", "--recursive"):
        return None
    paths = [_path(each) for each in command.verbs()]
    if any(_SYSTEM_FOLDER.match(path) and not _REMOVABLE.match(path) for path in paths):
        return Hazard.SYSTEM_PERMISSIONS
    return Hazard.HOME_PERMISSIONS if command.program == "chmod" and any(map(_HOME.match, paths)) else None


def _pacman(command: Command) -> Hazard | None:
    long = {"--remove": "R", "--sync": "S", "--upgrade": "U", "--nodeps": "d", "--refresh": "y", "--sysupgrade": "u"}
    letters = "".join(text[1:] if is_cluster(text) else long.get(text, "") for text in command.arguments)
    if command.has("p", "--print"):
        return None
    if "R" in letters:
        return Hazard.FORCED_PACKAGE_REMOVAL if "d" in letters else None
    if "S" in letters and "y" in letters and ("u" not in letters or "w" in letters):
        return Hazard.PARTIAL_UPGRADE
    if "S" in letters and "u" in letters and command.has("", "--ignore", "--ignoregroup"):
        return Hazard.PARTIAL_UPGRADE
    overrides = "d" in letters or command.has("", "--overwrite")
    return Hazard.PACKAGE_CHECKS_OFF if overrides and set(letters) & set("SU") else None


def _git(command: Command) -> Hazard | None:
    verb, *rest = command.verbs(("-C", "-c", "--git-dir", "--work-tree", "-e", "--exclude")) or [""]
    if command.has("n", "--dry-run"):
        return None
    if verb == "push":
        forced = command.has("f", "--force", "--force-with-lease", "--mirror") or any(r.startswith("+") for r in rest)
        return Hazard.FORCE_PUSH if forced else Hazard.SEND
    if verb == "reset" and command.has("", "--hard"):
        return Hazard.GIT_DISCARD
    return {"clean": Hazard.GIT_CLEAN, "send-email": Hazard.SEND}.get(verb)


def _crontab(command: Command) -> Hazard | None:
    if command.has("r"):
        return Hazard.ERASE_SCHEDULE
    return Hazard.SPIN if (command.arguments or command.piped_from) and not command.has("l") else None


def _http(command: Command) -> Hazard | None:
    uploads = command.has("TF", "--upload-file", "--form", "--post-file")
    posts = uploads or command.has("d", "--data", "--json", "--post-data") or "POST" in command.arguments
    if posts and any(map(_PAYMENT.search, command.arguments)):
        return Hazard.SPEND
    sends_file = uploads or any(text.startswith("@") for text in command.arguments)
    return Hazard.SEND if sends_file and command.program == "curl" else None


def _mail(command: Command) -> Hazard | None:
    return Hazard.SEND if any("@" in text for text in command.arguments) else None


def _vercel(command: Command) -> Hazard | None:
    return Hazard.SPIN if command.has("", "--prod") or command.verbs()[:1] in (["deploy"], ["publish"]) else None


_VALUED = (
    *("-n", "--namespace", "--context", "--kubeconfig", "-R", "--repo", "-H", "--host", "-p", "--profile"),
    *("--project", "--region", "--filter", "-w", "--workspace", "--prefix", "--cwd", "-f", "-a", "--app", "--config"),
)


def _verbs(**patterns: str) -> _Rule:
    """Each keyword names a Hazard, and its pattern matches the leading operands."""

    def rule(command: Command) -> Hazard | None:
        if any(text.startswith("--dry-run") and text != "--dry-run=none" for text in command.arguments):
            return None
        verbs = " ".join(command.verbs(_VALUED))
        return next((Hazard[name] for name, each in patterns.items() if re.match(f"(?:{each})(?: |$)", verbs)), None)

    return rule


def _each(programs: str, rule: _Rule) -> dict[str, _Rule]:
    return dict.fromkeys(programs.split(), rule)


_RULES: dict[str, _Rule] = {
    **_each("rm unlink", _rm),
    "mv": _mv,
    "shred": lambda command: Hazard.SHRED if command.operands() or command.fed else None,
    "truncate": _tee,
    "find": lambda command: Hazard.FIND_DELETE if "-delete" in command.arguments else None,
    "rsync": _rsync,
    "git": _git,
    "cp": _copy,
    "tee": _tee,
    **_each("dd dcfldd", _dd),
    **_each("mkfs mke2fs mkswap mkdosfs mkntfs blkdiscard pvcreate lvremove", _format),
    "wipefs": _format_with("ao", "--all", "--offset"),
    "sgdisk": _format_with("Zzod", "--zap-all", "--zap", "--clear", "--delete"),
    "badblocks": _format_with("w"),
    "cryptsetup": _format_with("", "luksFormat", "erase", "luksErase"),
    "nvme": _format_with("", "format", "sanitize"),
    "hdparm": _format_with("", "--security-erase", "--security-erase-enhanced"),
    "mdadm": _format_with("C", "--create", "--zero-superblock"),
    **_each("parted fdisk sfdisk gdisk cfdisk", _partition),
    **_each("chmod chown chgrp setfacl", _permissions),
    **_each("pacman yay paru pikaur trizen", _pacman),
    "crontab": _crontab,
    **_each("curl wget", _http),
    **_each("mail mailx sendmail msmtp mutt", _mail),
    "gh": _verbs(SEND="pr (create|merge|comment)|(release|issue|gist) create", DESTROY_RESOURCES="repo delete"),
    "stripe": _verbs(SPEND=r"(payment\w*|charges|refunds|payouts|transfers|checkout \w+) (create|confirm|capture)"),
    "vercel": _vercel,
    **_each("netlify fly flyctl firebase wrangler railway", _verbs(SPIN=r"(\w+ )?(deploy|publish)|up")),
    **_each("npm pnpm yarn bun", _verbs(SPIN="(run |npm )?(publish|deploy)")),
    **_each("cargo twine gem", _verbs(SPIN="publish|upload|push")),
    "kubectl": _verbs(SPIN="apply|create|rollout(?! status| history)", DESTROY_RESOURCES="delete"),
    **_each("terraform tofu", _verbs(SPIN="apply", DESTROY_RESOURCES="destroy")),
    **_each("docker podman", _verbs(SPIN="(image )?push|stack deploy", DESTROY_RESOURCES="volume (rm|prune)")),
    "hermes": _verbs(SPIN="(cron|kanban)(?! list| status| show)|chat|delegate"),
    **_each("zfs zpool btrfs", _verbs(DESTROY_RESOURCES="destroy|subvolume delete")),
}
KNOWN_PROGRAMS = frozenset(_RULES)
