"""How the desktop looks now, and the GTK themes that it could use."""

from pathlib import Path

from assistant_service.catalogue.display import counted, table
from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.report import Finding, Level, present, report
from assistant_service.catalogue.sources import gtk
from assistant_service.catalogue.sources.saved_files import read_object, read_text, text_of
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.errors import AssistantError
from assistant_service.core.text import one_line


def _unreadable(problems: list[str]) -> list[Finding]:
    return [Finding(Level.NOTICE, problem, "Mend the file, or apply a theme again.") for problem in problems]


def _scheme(context: Context, problems: list[str]) -> Json:
    paths = context.paths
    for path in (paths.state / "scheme/state.json", paths.cache_home / "hornero/smart-colors/scheme.json"):
        try:
            if document := read_object(path):
                return document
        except AssistantError as error:
            problems.append(f"The colour scheme was passed over: {error.what}")
    return {}


def _wallpaper(path: Path, problems: list[str]) -> str:
    try:
        return one_line((read_text(path) or "").strip().partition("\n")[0], 4096)
    except AssistantError as error:
        problems.append(f"The wallpaper's record was passed over: {error.what}")
        return ""


def describe_appearance(context: Context) -> Outcome:
    settings = gtk.read_settings(context)
    problems = [*settings.problems]
    scheme, wallpaper = _scheme(context, problems), _wallpaper(context.paths.state / "wallpaper/path", problems)
    data = {
        "theme": text_of(scheme, "theme") or text_of(scheme, "themeId"),
        "mode": text_of(scheme, "mode"),
        "flavour": text_of(scheme, "flavour"),
        "gtk_theme": gtk.setting(context, settings, "gtk-theme-name")[0],
        "icon_theme": gtk.setting(context, settings, "gtk-icon-theme-name")[0],
        "wallpaper": wallpaper,
        "gtk_color_scheme": text_of(scheme, "gtkColorScheme") or "follow",
    }
    facts = {
        "theme": ("Theme pack", data["theme"]),
        "mode": ("Mode", data["mode"]),
        "flavour": ("Flavour", data["flavour"]),
        "gtkTheme": ("GTK theme", data["gtk_theme"]),
        "iconTheme": ("Icons", data["icon_theme"]),
        "wallpaper": ("Wallpaper", anonymous(wallpaper.rpartition("/")[2])),
        "gtkColorScheme": ("GTK colours", data["gtk_color_scheme"]),
        "desktopColorScheme": ("Desktop prefers", gtk.from_gsettings(context, "color-scheme")),
    }
    known = [f"{label} {value}" for label, value in (facts["theme"], facts["mode"], facts["gtkTheme"]) if value]
    return report(
        f"{', '.join(known)}." if known else "No appearance settings were found.",
        table((label, value or None) for label, value in facts.values()),
        findings=_unreadable(problems),
        data=data,
        result={key: value or None for key, (_, value) in facts.items()},
    )


def list_gtk_themes(context: Context) -> Outcome:
    names = gtk.installed_themes(context)
    if not names:
        what = "No GTK theme is installed. Put one in ~/.local/share/themes, or install one as a package."
        raise AssistantError("gtk.none", what, data={"count": 0})
    summary = f"{counted(len(names), 'GTK theme')} installed."
    return report(summary, names, data={"count": len(names)}, result={"count": len(names), "themes": names})


def current_gtk_theme(context: Context) -> Outcome:
    settings = gtk.read_settings(context)
    theme, source = gtk.setting(context, settings, "gtk-theme-name")
    each = present(**{version: values.get("gtk-theme-name") for version, values in sorted(settings.files.items())})
    findings = _unreadable(settings.problems)
    if len(set(each.values())) > 1:
        what = "Applications will not match: " + ", ".join(f"{version} uses {name}" for version, name in each.items())
        findings.append(Finding(Level.NOTICE, f"{what}.", "Set the same gtk-theme-name for each version."))
    return report(
        f"GTK theme: {theme or 'Unknown'}",
        findings=findings,
        data={"theme": theme or "Unknown"},
        result={"theme": theme, "source": source, "byVersion": each},
    )


APPEARANCE_STATUS = Tool(
    "appearance_status",
    ("appearance", "status"),
    "The current theme, dark or light mode, GTK and icon themes, and wallpaper.",
    "desktop",
    describe_appearance,
    fast=True,
    vocabulary=Vocabulary(
        sure="""dark|light|night mode|theme, darkmode, modo|tema oscuro|claro|nocturno, icon theme|pack|set,
        tema|paquete de iconos, fondo de pantalla|escritorio, desktop background|picture|image|look, cursor theme,
        current|active theme|wallpaper, tema|fondo actual|activo""",
        likely="""wallpaper, theme, tema, theming, appearance, apariencia, aspecto, icons, iconos, colorscheme,
        color|colour scheme|palette, esquema|paleta de color|colores, accent color|colour, flavour, dark or light,
        light or dark, claro u oscuro, oscuro o claro, background image|picture, my background, mi fondo, app|
        window|desktop|everything|ventana|escritorio|todo + white|bright|dark|ugly|blanco|blanca|oscuro|feo|colors|
        colours|colores, @software + white|dark|bright|blinding|blanco|oscuro, look and feel, desktop + look|style,
        escritorio + ve|estilo, picture|image|photo|imagen|foto + desktop|escritorio""",
    ),
)
GTK_LIST = Tool(
    "gtk_list",
    ("appearance", "gtk", "list"),
    "List the installed GTK themes.",
    "desktop",
    list_gtk_themes,
    fast=True,
    vocabulary=Vocabulary(
        sure="""gtk|gtk2|gtk3|gtk4 + themes|temas|list|available|installed|other|options|choose|pick|switch|lista|
        disponible|instalado|otro|elegir"""
    ),
)
GTK_CURRENT = Tool(
    "gtk_current",
    ("appearance", "gtk", "current"),
    "The GTK theme in use.",
    "desktop",
    current_gtk_theme,
    fast=True,
    vocabulary=Vocabulary(
        sure="gtk, gtk2, gtk3, gtk4, gtkrc, adwaita, libadwaita, gtk + current|active|using|set|actual|activo|uso",
        likely="app|window|aplicacion|ventana + look|ven + different|inconsistent|mismatched|distinta|diferente",
    ),
)
