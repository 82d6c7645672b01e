"""The ways in which a command can do harm. A member's name, in lower case, is the reason code in the audit."""

from enum import Enum

from assistant_service.signals.levels import Level


class Hazard(Enum):
    """The sentences are ours alone, so nothing that the model wrote is ever shown as the assistant's warning."""

    RECURSIVE_REMOVE = Level.STOP, "it deletes folders with everything in them"
    WILDCARD_REMOVE = Level.STOP, "it deletes every file that matches"
    SYSTEM_FILE = Level.STOP, "it removes or overwrites files that the system needs"
    SHRED = Level.STOP, "it destroys files beyond recovery"
    FIND_DELETE = Level.STOP, "it deletes everything that find matches"
    RSYNC_DELETE = Level.STOP, "rsync deletes files as well as copying them"
    GIT_CLEAN = Level.STOP, "git clean deletes untracked files for good"
    GIT_DISCARD = Level.STOP, "it discards uncommitted work"
    FORCE_PUSH = Level.STOP, "it overwrites history in the remote repository"
    DEVICE_WRITE = Level.STOP, "it overwrites the data on a disk"
    SYSTEM_PERMISSIONS = Level.STOP, "it changes owners or permissions throughout system folders"
    FORCED_PACKAGE_REMOVAL = Level.STOP, "it removes packages that others still need"
    ERASE_SCHEDULE = Level.STOP, "it deletes all scheduled jobs"
    DESTROY_RESOURCES = Level.STOP, "it destroys resources and the data in them"
    FORK_BOMB = Level.STOP, "it starts processes until the machine hangs"
    DOWNLOAD_TO_SHELL = Level.CAUTION, "it runs downloaded code that you have not read"
    PARTIAL_UPGRADE = Level.CAUTION, "it risks a partial upgrade, which can break installed programs"
    PACKAGE_CHECKS_OFF = Level.CAUTION, "it overrides the package manager's safety checks"
    PARTITION_EDIT = Level.CAUTION, "it can change a disk's partitions"
    HOME_PERMISSIONS = Level.CAUTION, "it changes permissions throughout your home folder"
    SEND = Level.CAUTION, "it sends something to others in your name"
    SPEND = Level.CAUTION, "it can spend or move money"
    SPIN = Level.CAUTION, "it deploys, publishes or schedules something that stays active"
    UNREADABLE = Level.CAUTION, "what it would run could not be read"

    def __init__(self, level: Level, effect: str) -> None:
        self.level = level
        self.effect = effect

    @property
    def reason(self) -> str:
        return self.name.lower()
