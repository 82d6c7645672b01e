"""Every tool that a module of `catalogue.tools` declares."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from assistant_service.catalogue import tools
from assistant_service.catalogue.tool import Tool
from assistant_service.core.settings import CAPABILITIES, Settings


@cache
def catalogue() -> Mapping[str, Tool]:
    modules = [
        importlib.import_module(f"{tools.__name__}.{each.name}") for each in pkgutil.iter_modules(tools.__path__)
    ]
    found = {value.name: value for module in modules for value in vars(module).values() if isinstance(value, Tool)}
    return dict(sorted(found.items()))


def is_enabled(tool: Tool, settings: Settings) -> bool:
    return settings[CAPABILITIES[tool.capability]]
