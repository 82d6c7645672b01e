"""What turning a capability on lets the model, and so its provider, learn."""

from assistant_service.catalogue.registry import catalogue

REVEALS = {
    "desktop": "The distribution, kernel, desktop and uptime; the names of themes and of the wallpaper's file.",
    "packages": "The names and versions of packages, pending updates, and when packages were changed.",
    "diagnostics": "Memory, processor, disk, battery and sound figures; hardware models; the names of running "
    "programs, mount points and units.",
    "network": "IP addresses, gateways, DNS servers, Wi-Fi signal, and listening ports with their programs.",
    "logs": "The text of journal messages, which can hold user and host names, addresses, paths and command lines. "
    "Recognisable secrets are masked; others are not.",
    "change-appearance": "The themes and colour scheme in use, and the names of the settings files that hold them.",
    "change-services": "Whether a service of yours exists and runs, and why it failed to start.",
    "notes": "The text of the notes that you have accepted, with the questions that they bear on.",
    "plans": "Nothing more. The model may propose steps, which only you can run.",
}


def tools_of(capability: str) -> list[str]:
    return [tool.name for tool in catalogue().values() if tool.capability == capability]
