"""Hearing of changes on disk, without polling."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

_SETTLE_MS = 150

Stamp = tuple[tuple[int, int] | None, ...]


class FolderWatch(QObject):
    """Tells of entries that come and go, and of writes to `files`. None of them, nor the folder, need exist yet."""

    changed = Signal()

    def __init__(self, folder: Path, files: Sequence[Path] = ()) -> None:
        super().__init__()
        self._folder, self._files = folder, files
        self._soon = QTimer(singleShot=True, interval=_SETTLE_MS)
        self._soon.timeout.connect(self._settled)
        self._watcher = QFileSystemWatcher()
        self._watcher.directoryChanged.connect(self._stirred)
        self._watcher.fileChanged.connect(self._stirred)

    def start(self) -> None:
        self.stop()
        nearest = next(each for each in (self._folder, *self._folder.parents) if each.is_dir())
        self._watcher.addPaths([str(each) for each in (nearest, *self._files) if each.exists()])

    def stop(self) -> None:
        self._soon.stop()
        if watched := self._watcher.directories() + self._watcher.files():
            self._watcher.removePaths(watched)

    def _stirred(self) -> None:
        if not self._soon.isActive():  # or steady writing would put the news off for ever
            self._soon.start()

    def _settled(self) -> None:
        was_there = str(self._folder) in self._watcher.directories()
        self.start()  # a file that was replaced is no longer watched
        if was_there or self._folder.is_dir():
            self.changed.emit()


def stamp(files: Sequence[Path]) -> Stamp:
    """It differs after a write. An empty file counts as none, since merely reading SQLite makes an empty log."""
    return tuple(map(_stamp_of, files))


def _stamp_of(file: Path) -> tuple[int, int] | None:
    try:
        found = file.stat()
    except OSError:
        return None
    return (found.st_mtime_ns, found.st_size) if found.st_size else None
