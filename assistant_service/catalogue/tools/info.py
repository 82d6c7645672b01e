"""What system this is."""

import os

from assistant_service.catalogue.display import duration, table
from assistant_service.catalogue.report import Finding, Level, report
from assistant_service.catalogue.sources import kernel
from assistant_service.catalogue.sources.saved_files import read_assignments, read_object, text_of
from assistant_service.catalogue.tool import Context, Tool, Vocabulary
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.errors import AssistantError
from assistant_service.core.text import one_line

_UNRECORDED: Json = {"edition": "unrecorded", "profileRecorded": False}


def _profile(context: Context) -> Json:
    path = context.file("HORNERO_SYSTEM_PROFILE_FILE", context.root / "usr/lib/hornero/system-profile.json")
    document = read_object(path)
    if document is None:
        return _UNRECORDED
    edition = document.get("edition")
    kind = document.get("apiVersion"), document.get("kind")
    if kind != ("hornero.os/v1", "InstalledProfile") or not isinstance(edition, dict):
        raise AssistantError("file.damaged", f"{path.name} is not a hornero.os/v1 InstalledProfile.")
    sets = edition.get("packageSets")
    return {
        "compositor": text_of(edition, "compositor"),
        "compositorMaturity": text_of(edition, "compositorMaturity"),
        "edition": text_of(edition, "edition"),
        "editionMaturity": text_of(edition, "maturity"),
        "editionTitle": text_of(edition, "title"),
        "packageSets": [one_line(str(each)) for each in sets] if isinstance(sets, list) else [],
        "profilePackage": text_of(document, "profilePackage"),
        "profileRecorded": True,
        "role": text_of(edition, "role"),
        "sourceRevision": text_of(document, "sourceRevision"),
    }


def _distribution(context: Context) -> str | None:
    for name in ("etc/os-release", "usr/lib/os-release"):
        try:
            if values := read_assignments(context.root / name):
                return values.get("PRETTY_NAME") or values.get("NAME")
        except AssistantError:
            continue
    return None


def describe_system(context: Context) -> Outcome:
    env, findings = context.env, []
    try:
        profile = _profile(context)
    except AssistantError as error:
        profile = _UNRECORDED
        what = f"The HorneroOS profile cannot be read. {error.what}"
        findings.append(Finding(Level.NOTICE, what, "Reinstall the edition's hornero-profile package."))
    compositor = (
        "niri" if env.get("NIRI_SOCKET") else "hyprland" if env.get("HYPRLAND_INSTANCE_SIGNATURE") else "unknown"
    )
    session = "wayland" if env.get("WAYLAND_DISPLAY") else "x11" if env.get("DISPLAY") else ""
    uptime = kernel.uptime(context.root)
    facts: Json = {
        "distribution": _distribution(context),
        "kernel": kernel.release(context.root),
        "architecture": os.uname().machine,
        "desktop": one_line(env.get("XDG_CURRENT_DESKTOP") or env.get("DESKTOP_SESSION", "").rpartition("/")[2])
        or None,
        "session": one_line(env.get("XDG_SESSION_TYPE") or session) or None,
        "uptime": None if uptime is None else duration(uptime),
    }
    rows = [(key.capitalize(), value) for key, value in facts.items()]
    rows += [("Compositor", compositor), ("HorneroOS edition", profile.get("editionTitle") or profile["edition"])]
    result = {
        **facts,
        "uptimeSeconds": None if uptime is None else int(uptime),
        "activeCompositor": compositor,
        **profile,
    }
    return report(
        f"{facts['distribution'] or 'Linux'}, kernel {facts['kernel']}"
        + (f", up {facts['uptime']}." if uptime else "."),
        table(rows),
        findings=findings,
        data={key: "unavailable" if value is None else value for key, value in result.items()},
        result=result,
    )


SYSTEM_INFO = Tool(
    "system_info",
    ("system", "info"),
    "Distribution, kernel, desktop, compositor, uptime and HorneroOS edition.",
    "desktop",
    describe_system,
    fast=True,
    vocabulary=Vocabulary(
        sure="""distro, uptime, uname, neofetch, fastfetch, os release, lsb release, desktop environment,
        window manager, entorno de escritorio, entorno grafico, gestor de ventanas, wayland, x11, xorg,
        kernel|linux|ubuntu|debian|fedora|os|horneroos|hornero + version|release|edition|edicion|flavour|flavor,
        system|os info|information|details, informacion|info|datos del sistema, 32|64 bit|bits, x86, aarch64, arm64,
        which|what|que|cual kernel|os|linux|wm|ubuntu|debian|fedora,
        last|ultimo reboot|restart|boot|reinicio,
        last rebooted|restarted|booted""",
        likely="""kernel, nucleo, os, operating system, sistema operativo, distribution, distribucion, compositor,
        edition, edicion, architecture, arquitectura, which|what|que desktop|escritorio|system|sistema|de,
        am i + running|on|using + hyprland|niri|gnome|kde|plasma|sway|xfce|arch|ubuntu|debian|fedora|version,
        estoy|uso|tengo + hyprland|niri|gnome|kde|plasma|sway|xfce|arch|ubuntu|debian|fedora,
        how long + been + on|up|running|awake, long|days|time + since + reboot|restart|boot,
        when + last + reboot|restart|boot, cuanto|cuando + lleva|hace|desde + encendido|prendido|reinicie|reinicio""",
        related="hyprland, niri, gnome, kde",
    ),
)
