"""Properties of units and of the manager, through systemctl."""

import re

from assistant_service.catalogue.privacy import anonymous
from assistant_service.catalogue.tool import Context

# A unit for a disk is named after its label or serial number.
_DISK = re.compile(r"(?<=dev-disk-by)[^.]+")
_MOUNTED_FOR_SOMEONE = re.compile(r"^(home|(?:run-)?media)-[^-.]+(?=.*\.(?:auto)?mount$)")


def show(context: Context, *arguments: str, properties: str) -> list[dict[str, str]] | None:
    """One mapping for each unit that matches, or None if the manager cannot be asked."""
    text = context.output("systemctl", "show", "--no-pager", f"--property={properties}", *arguments)
    if text is None:
        return None
    blocks = [dict(re.findall(r"^(\w+)=(.*)", block, re.MULTILINE)) for block in text.split("\n\n")]
    return [block for block in blocks if block]


def unit_name(name: str) -> str:
    return anonymous(_MOUNTED_FOR_SOMEONE.sub(r"\1-*", _DISK.sub("*", name)))
