"""The home is on a disk that has been mounted read-only, as after a disk error, so not even root can write."""

from contextlib import closing

import pytest

from support.assistant import Assistant
from support.home import Home
from support.small_disk import small_disk


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    with small_disk(tmp_path_factory.mktemp("disk")) as disk, closing(Assistant(Home(disk.path / "home"))) as made:
        made.home.env["XDG_RUNTIME_DIR"] = str(tmp_path_factory.mktemp("run"))
        made.set_up("--on-demand", model=False).must("sessions", "new")
        made.home.write(".themes/Nord/gtk-3.0/gtk.css", "")
        disk.make_read_only()
        yield made.home


@pytest.mark.parametrize(
    "command", ["system memory", "appearance gtk list", "assistant ask --quick why is my memory full?"]
)
def test_what_only_reads_the_machine_still_works(frozen, command):
    ran = frozen.run(*command.split())
    assert (ran.status, ran.err) == (0, "")
    assert "Memory" in ran.out or "Nord" in ran.out


@pytest.mark.parametrize(
    "command",
    [
        "assistant ask Hello",
        "assistant sessions list",
        "assistant setup --port 20999 --yes",
        "assistant config set signals.theme day --yes",
        "appearance gtk apply Nord --yes",
    ],
)
def test_the_rest_say_that_the_disk_is_read_only(frozen, command):
    ran = frozen.run(*command.split())
    assert ran.status == 1
    assert "read-only" in ran.text.lower()
    assert frozen.processes() == []
