"""GTK's settings and the installed GTK themes."""

import os
from dataclasses import dataclass
from pathlib import Path

from assistant_service.catalogue.sources.kernel import entries
from assistant_service.catalogue.sources.saved_files import read_assignments
from assistant_service.catalogue.sources.theme_packs import data_folders
from assistant_service.catalogue.tool import Context
from assistant_service.core.errors import AssistantError
from assistant_service.core.text import one_line

_KEYS_IN_GSETTINGS = {"gtk-theme-name": "gtk-theme", "gtk-icon-theme-name": "icon-theme"}


@dataclass(frozen=True)
class GtkSettings:
    """`files` maps gtk3, gtk2 and gtk4, in the order in which they count, to their values."""

    files: dict[str, dict[str, str]]
    problems: list[str]


def settings_files(context: Context) -> dict[str, Path]:
    paths = context.paths
    return {
        "gtk3": context.file("HORNERO_GTK3_FILE", paths.config_home / "gtk-3.0/settings.ini"),
        "gtk2": context.file("HORNERO_GTK2_FILE", paths.home / ".gtkrc-2.0"),
        "gtk4": context.file("HORNERO_GTK4_FILE", paths.config_home / "gtk-4.0/settings.ini"),
    }


def read_settings(context: Context) -> GtkSettings:
    settings = GtkSettings({}, [])
    for version, path in settings_files(context).items():
        try:
            settings.files[version] = read_assignments(path, "Settings")
        except AssistantError as error:
            settings.problems.append(f"The {version} settings were passed over: {error.what}")
    return settings


def from_gsettings(context: Context, key: str) -> str | None:
    program = context.program("gsettings", override="HORNERO_GSETTINGS_BIN")
    value = program and context.output(program, "get", "org.gnome.desktop.interface", key, seconds=2)
    return one_line(value or "").strip("'\"") or None


def setting(context: Context, settings: GtkSettings, key: str) -> tuple[str | None, str | None]:
    """The value that counts, and where it was found."""
    for version, values in settings.files.items():
        if values.get(key):
            return values[key], version
    value = from_gsettings(context, _KEYS_IN_GSETTINGS[key])
    return value, "gsettings" if value else None


def installed_themes(context: Context) -> list[str]:
    shared = (context.root / "usr/share", context.root / "usr/local/share", *data_folders(context))
    folders = {context.paths.home / ".themes", *(each / "themes" for each in shared)}
    return sorted(
        {
            one_line(theme.name, 100)
            for folder in folders
            for theme in entries(folder)
            if any(os.path.isdir(theme / each) for each in ("gtk-2.0", "gtk-3.0"))  # noqa: PTH112 - Path raises EACCES
        }
    )
