"""Proposals for a theme pack, a GTK theme and a colour scheme."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from assistant_service.catalogue.changes.look import Look, add_edits, record_file, wallpaper_file, watch_everything
from assistant_service.catalogue.changes.native import find_native, run_native
from assistant_service.catalogue.changes.proposal import Check, Delegation, Line, Proposal
from assistant_service.catalogue.display import suggestion
from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.report import present
from assistant_service.catalogue.sources import gtk
from assistant_service.catalogue.sources.kernel import entries
from assistant_service.catalogue.sources.saved_files import read_text, text_of
from assistant_service.catalogue.sources.theme_packs import Pack, data_folders, find_pack, read_packs
from assistant_service.catalogue.tool import Context
from assistant_service.catalogue.tools.appearance import describe_appearance
from assistant_service.core.errors import AssistantError

SCHEME_PATTERN = r"(?i:(?:prefers?[-_ ]?)?(?:dark|light)(?:[-_ ]?mode)?|default)"
_APPLICATIONS = "Your GTK applications; some follow only when they are next started."
_NATIVE = Check("HorneroOS", True, "Its own horneroctl makes the change.")
_SCHEMES = ("prefer-dark", "prefer-light", "default")
_BUILT_IN = ("Adwaita", "HighContrast", "HighContrastInverse")
# The native horneroctl may leave the work to the shell, and return before that is done.
_NATIVE_SETTLES_SECONDS = 2


def propose_color_scheme(context: Context, scheme: str) -> Proposal:
    scheme = _as_gsettings_has_it(scheme) or "default"
    word = scheme.removeprefix("prefer-")
    proposal = Proposal(
        f"Set the colour scheme to {word}?",
        f"The colour scheme is {word}.",
        "Your applications that follow the desktop's dark or light preference.",
        {"scheme": scheme},
        {"scheme": scheme},
        aliases=[{"scheme": word}],
    )
    now = describe_appearance(context).data
    if find_native(context):
        proposal.lines.append(Line("GTK colours", str(now["gtk_color_scheme"]), scheme))
        # What that command writes is known to be among the watched places, so it needs no reverse.
        _delegate(context, proposal, ("gtk", "color-scheme", scheme), (), partial(_prefers, scheme))
        return proposal
    # A first state.json hides the older record from which the status would otherwise come.
    kept = {} if record_file(context).exists() else present(**{key: now[key] for key in ("theme", "mode", "flavour")})
    add_edits(context, proposal, Look(scheme=scheme, record=kept | {"gtkColorScheme": scheme}))
    return proposal


def propose_gtk_theme(context: Context, name: str) -> Proposal:
    installed = gtk.installed_themes(context)
    if name not in installed:
        what = f"No GTK theme called {name} is installed.{suggestion(name, installed)}"
        raise AssistantError("gtk.not-found", what, "horneroctl appearance gtk list")
    proposal = Proposal(
        f"Switch the GTK theme to {name}?", f"The GTK theme is {name}.", _APPLICATIONS, {"name": name}, {"theme": name}
    )
    proposal.checks.append(Check("installed", True, f"The GTK theme {name} is installed."))
    if not find_native(context):
        add_edits(context, proposal, Look(gtk_theme=name))
        return proposal
    before = _gtk_theme(context)
    proposal.lines.append(Line("GTK theme", before, name))
    back = ("gtk", "apply", before) if before and before in installed else ()
    _delegate(context, proposal, ("gtk", "apply", name), back, lambda later: _gtk_theme(later) == name)
    return proposal


def propose_theme(context: Context, id: str) -> Proposal:
    pack = find_pack(context, id)
    if pack.gtk_theme == "auto":  # HorneroOS then chooses one itself
        pack = replace(pack, gtk_theme="")
    proposal = Proposal(
        f"Apply the theme pack {id}?",
        f"The theme pack {id} is applied.",
        _APPLICATIONS,
        {"id": id},
        {"id": id, "mode": pack.mode, "scheme": text_of(pack.document, "schemeType"), "wallpaper": ""},
        checks=[Check("installed", True, f"The theme pack {id} is installed."), *_parts_installed(context, pack)],
        basis=[pack.document],
    )
    if find_native(context):
        _delegate_theme(context, proposal, pack)
        return proposal
    proposal.affects += " The wallpaper and the shell's colours stay: they need HorneroOS's own horneroctl."
    if not _scheme_of(pack) and any(
        pack.document.get(key) is not None for key in ("mode", "darkMode", "gtkPreferDark")
    ):
        why = "Its theme.json does not say dark or light in a way that can be read, so the colour scheme stays."
        proposal.checks.append(Check("mode", False, why))
    record = present(theme=id, mode=pack.mode, gtkColorScheme=text_of(pack.document, "gtkColorScheme") or "follow")
    add_edits(context, proposal, Look(pack.gtk_theme, pack.icon_theme, _scheme_of(pack), record))
    return proposal


def _delegate_theme(context: Context, proposal: Proposal, pack: Pack) -> None:
    now = describe_appearance(context)
    wanted = {
        "theme": ("Theme pack", pack.id),
        "mode": ("Mode", pack.mode),
        "gtkTheme": ("GTK theme", pack.gtk_theme),
        "iconTheme": ("Icons", pack.icon_theme),
        "wallpaper": ("Wallpaper", anonymous(pack.wallpaper.rpartition("/")[2])),
    }
    proposal.lines += [Line(label, now.result[key], value) for key, (label, value) in wanted.items() if value]
    proposal.affects = "Your whole desktop: the shell, the wallpaper, the terminal's colours and GTK applications."
    proposal.data["wallpaper"] = pack.wallpaper
    before, wallpaper = str(now.data["theme"]), (read_text(wallpaper_file(context)) or "").strip()
    back: tuple[str, ...] = ()
    if before in read_packs(context).usable:
        back = ("theme", "apply", before, *(("--wallpaper", wallpaper) if wallpaper.startswith("/") else ()))
    else:
        proposal.undoable = False
        proposal.checks.append(Check("way back", False, "The present theme pack is unknown, so this cannot be undone."))
    _delegate(context, proposal, ("theme", "apply", pack.id), back, partial(_shows, pack))


def _delegate(
    context: Context,
    proposal: Proposal,
    words: tuple[str, ...],
    back: tuple[str, ...],
    has_taken: Callable[[Context], bool],
) -> None:
    def doubt(later: Context) -> str:
        deadline = time.monotonic() + _NATIVE_SETTLES_SECONDS
        while not has_taken(later):
            if time.monotonic() > deadline:
                return f"HorneroOS's horneroctl reported success, but the settings do not show {words[-1]}."
            time.sleep(0.1)
        return ""

    run = partial(run_native, arguments=("appearance", *words))
    proposal.delegation = Delegation(run, doubt, back and ("appearance", *back))
    proposal.checks.append(_NATIVE)
    watch_everything(context, proposal)


def _shows(pack: Pack, context: Context) -> bool:
    """Early versions of HorneroOS do not record the pack's id."""
    now = describe_appearance(context).data
    if now["theme"]:
        return now["theme"] == pack.id
    signs = present(mode=pack.mode, gtk_theme=pack.gtk_theme)
    return bool(signs) and all(now[key] == value for key, value in signs.items())


def _prefers(scheme: str, context: Context) -> bool:
    now = describe_appearance(context).result
    return scheme in (now["gtkColorScheme"], now["desktopColorScheme"])


def _gtk_theme(context: Context) -> str | None:
    return gtk.setting(context, gtk.read_settings(context), "gtk-theme-name")[0]


def _as_gsettings_has_it(scheme: str) -> str:
    spelt = scheme.casefold()
    return next((each for each in _SCHEMES if each.removeprefix("prefer-") in spelt), "")


def _scheme_of(pack: Pack) -> str:
    dark = pack.document.get("gtkPreferDark")
    preferred = "dark" if dark is True else "light" if dark is False else pack.mode
    return _as_gsettings_has_it(text_of(pack.document, "gtkColorScheme")) or _as_gsettings_has_it(preferred)


def _parts_installed(context: Context, pack: Pack) -> list[Check]:
    icons = [context.paths.home / ".icons", *(folder / "icons" for folder in data_folders(context))]
    parts = (
        ("GTK theme", pack.gtk_theme, (*gtk.installed_themes(context), *_BUILT_IN)),
        ("icon theme", pack.icon_theme, [each.name for folder in icons for each in entries(folder)]),
    )
    return [
        Check(part, name in there, f"Its {part} {name} is {'installed' if name in there else 'not installed'}.")
        for part, name, there in parts
        if name
    ]
