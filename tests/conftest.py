import os

import pytest

from support.home import Home


@pytest.fixture(autouse=True)
def _never_the_real_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("XDG_", "HORNERO_", "HERMES_", "DBUS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")
