"""A real tmpfs that a test can fill, empty and make read-only."""

import errno
import mmap
import os
import subprocess
from contextlib import contextmanager

import pytest


class SmallDisk:
    def __init__(self, path):
        self.path = path
        self._ballast = path / "ballast"

    def fill(self, but_pages=0):
        with self._ballast.open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(1 << 20))
            except OSError as error:
                assert error.errno == errno.ENOSPC
        os.truncate(self._ballast, max(0, self._ballast.stat().st_size - but_pages * mmap.PAGESIZE))

    def make_room(self):
        self._ballast.unlink(missing_ok=True)

    def make_read_only(self):
        subprocess.run(["mount", "-o", "remount,ro", self.path], check=True)


@contextmanager
def small_disk(path):
    path.mkdir(parents=True, exist_ok=True)
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "small", path], capture_output=True, check=False)
    if mount.returncode:
        pytest.skip("this user may not mount a tmpfs")
    try:
        yield SmallDisk(path)
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
