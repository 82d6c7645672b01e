from contextlib import closing

import pytest

from support.assistant import Assistant
from support.home import Home
from support.session_bus import Bus, session_bus


@pytest.fixture(scope="session")
def _shared_desk(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("desk") / "home")
    with session_bus(home), closing(Assistant(home)) as made:
        made.set_up("--on-demand")
        made.configure({"ask.evidenceFirst": False, "capabilities.change-appearance": True})
        for theme in ("Adobe", "Clay", "Straw"):
            home.write(f".themes/{theme}/gtk-3.0/gtk.css", "")
        made.must("ask", "Hello")
        yield made


@pytest.fixture
def desk(_shared_desk):
    """An assistant on a session bus, with its gateway running and three GTK themes that it may apply."""
    with _shared_desk.editing(".config/hornero/assistant.json"):
        yield _shared_desk
    bus = Bus(_shared_desk.home)
    for run in bus.read("ListRuns"):
        bus.call("Cancel", "s", run["runId"])


@pytest.fixture
def bus(desk):
    return Bus(desk.home)


@pytest.fixture
def traffic(bus):
    with bus.monitor() as seen:
        yield seen
