"""Which package manager looks after this system."""

from assistant_service.catalogue.packages.apt import Apt
from assistant_service.catalogue.packages.database import Database
from assistant_service.catalogue.packages.dnf import Dnf
from assistant_service.catalogue.packages.pacman import Pacman
from assistant_service.catalogue.tool import Context
from assistant_service.core.errors import AssistantError


def system_database(context: Context) -> Database:
    pacman = Pacman(context)
    for database in (pacman, Apt(context), Dnf(context)):
        if database.in_use():
            return database
    if context.program("pacman"):
        return pacman
    raise AssistantError("package.unsupported", "Packages are unavailable: none of pacman, apt and dnf is installed.")
