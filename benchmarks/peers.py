"""The programs that we are compared with, each pointed at our scripted model."""

import json
import shutil

from benchmarks.measuring import Trial, whole
from benchmarks.rig import GREETING, REPLY
from support.assistant import HERMES
from support.home import Home


def peers(home: Home, url: str) -> dict[str, Trial]:
    """One that is not on PATH is left out. JSON will do for their YAML."""
    model = {"provider": "custom", "default": "scripted", "base_url": url, "api_key": "k", "context_length": 128000}
    lookups_off = {
        "model_catalog": {"enabled": False},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "auxiliary": {"title_generation": {"enabled": False}},
    }
    client = {"type": "openai-compatible", "name": "local", "api_base": url, "models": [{"name": "scripted"}]}
    api = {"base-url": url, "api-key": "k", "models": {"scripted": {"max-input-chars": 100_000}}}
    files = {
        ".hermes/config.yaml": {"model": model, **lookups_off},
        ".hermes/models_dev_cache.json": {"none": {"models": {}}},
        ".hermes/cache/openrouter_model_metadata.json": {"none": {"context_length": 1}},
        ".config/io.datasette.llm/extra-openai-models.yaml": [
            {"model_id": "scripted", "model_name": "scripted", "api_base": url}
        ],
        ".config/aichat/config.yaml": {"model": "local:scripted", "clients": [client]},
        ".config/mods/mods.yml": {"default-api": "local", "default-model": "scripted", "apis": {"local": api}},
    }
    for name, content in files.items():
        home.write(name, json.dumps(content))
    commands = {
        "hermes -z": (HERMES, "-z"),
        "llm": (shutil.which("llm"), "-m", "scripted"),
        "aichat": (shutil.which("aichat"),),
        "mods": (shutil.which("mods"),),
    }
    return {
        name: whole(home, *arguments, GREETING, expect=REPLY, program=program)
        for name, (program, *arguments) in commands.items()
        if program
    }
