from contextlib import closing

import pytest
from companion.screen import Screen, Window

from support.assistant import Assistant
from support.home import Home


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    with closing(Screen(Home(tmp_path_factory.mktemp("desk") / "home"))) as made:
        yield made


@pytest.fixture(scope="module")
def desk(screen):
    """An assistant on the screen's bus, not yet set up."""
    with closing(Assistant(screen.home)) as made:
        yield made


@pytest.fixture(scope="module")
def shared_window(screen, desk):
    with closing(Window(screen)) as made:
        yield made
