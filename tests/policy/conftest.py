from contextlib import closing

import pytest

from assistant_service.core.paths import Paths
from assistant_service.gate.policy import Policy
from assistant_service.store.database import Database
from support.sigil_stand_in import API_KEY, SigilStandIn


@pytest.fixture
def paths(home):
    return Paths(home.env)


@pytest.fixture
def database(paths):
    with closing(Database(paths.database)) as opened:
        yield opened


@pytest.fixture
def policy(paths, database):
    return Policy(paths, database)


@pytest.fixture
def write(home):
    return lambda text: home.write(".config/hornero/assistant-policy.toml", text)


@pytest.fixture
def stand_in():
    with closing(SigilStandIn()) as server:
        yield server


@pytest.fixture
def sigil(home, write, stand_in):
    """Sigil is on, at the stand-in. `configure` adds lines to the file."""
    home.write(".config/hornero/assistant-sigil.key", API_KEY + "\n")
    stand_in.configure = lambda *lines: write("\n".join(["[sigil]", f'url = "{stand_in.url}"', *lines, ""]))
    stand_in.configure()
    return stand_in
