"""Real dunst on a virtual screen, and the person's clicks on it."""

import subprocess
from contextlib import contextmanager

from support.home import eventually
from support.session_bus import Bus, running

NOTIFICATIONS = "org.freedesktop.Notifications"


@contextmanager
def virtual_screen(home):
    with running(
        home, "Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset"
    ) as server:
        yield {"DISPLAY": f":{server.stdout.readline().decode().strip()}"}


@contextmanager
def dunst(home, screen):
    """As dunst comes, except that a click takes the notification's action and a script stands in for its menu."""
    menu = home.program("menu", 'cat >"$HOME/offered"; grep "^#$(cat "$HOME/choice") " "$HOME/offered"')
    settings = f"[global]\nmarkup = full\nmouse_left_click = do_action\ndmenu = {menu}\n"
    with running(home, "dunst", "-config", home.write("dunstrc", settings), env=screen, stdout=subprocess.DEVNULL):
        eventually(lambda: Bus(home).has(NOTIFICATIONS))
        yield Dunst(home, screen)
    eventually(lambda: not Bus(home).has(NOTIFICATIONS))


class Dunst:
    def __init__(self, home, screen):
        self.home, self.screen = home, screen

    def shown(self):
        place = (NOTIFICATIONS, "/org/freedesktop/Notifications", "org.dunstproject.cmd0")
        return Bus(self.home).busctl("get-property", *place, "displayedLength")

    def await_count(self, count):
        eventually(lambda: self.shown() == count)

    def choose(self, label):
        self.home.write("choice", label)
        self.control("context")

    def click(self):
        """A plain click. If that opens the menu, nothing is picked from it."""
        self.home.write("choice", "nothing")
        self.home.run("mousemove", 500, 70, "click", 1, program="xdotool", env=self.screen)

    def control(self, *arguments):
        assert self.home.run(*arguments, program="dunstctl").status == 0
