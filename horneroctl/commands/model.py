"""`assistant model`."""

import os
import re
import sys
from dataclasses import replace
from urllib.parse import urlsplit

import click

from assistant_service.core import exec
from assistant_service.core.envelope import Outcome
from assistant_service.core.errors import AssistantError
from assistant_service.core.secrets import mask_secrets
from assistant_service.hermes.model import (
    CHOOSE,
    LEAST_CONTEXT,
    effective_config,
    no_provider,
    refuse_outside_providers,
    set_model,
)
from assistant_service.hermes.profile import read_yaml
from assistant_service.hermes.program import find_hermes
from assistant_service.lifecycle.installation import Installation
from assistant_service.lifecycle.receipts import Receipts
from horneroctl.cli import group
from horneroctl.confirmation import Confirmation, confirmed
from horneroctl.keys import key_from_stdin
from horneroctl.terminal.prompts import can_prompt

_OLLAMA = "assistant model set qwen3:8b --url http://127.0.0.1:11434/v1 --yes"

model = group(
    "model",
    "Show or choose the model. It is kept in the configuration of the assistant's Hermes profile.",
    "assistant model setup",
    _OLLAMA,
    default="list",
)


def _describe(installation: Installation) -> Outcome:
    if (chosen := installation.model()) is None:
        return Outcome.failure(no_provider(), {"model": "", "provider": ""})
    url = mask_secrets(chosen.url)[0]
    facts = {"model": chosen.name, "provider": chosen.provider, "url": url, "context": chosen.context}
    return Outcome(f"{chosen.name} ({chosen.provider}{f', {url}' if url else ''})", facts, facts)


def _describe_with_warning(installation: Installation) -> Outcome:
    """The choice stands whatever the server says, since it may be started later."""
    from assistant_service.hermes.model_server import server_warning

    described, chosen = _describe(installation), installation.model()
    if not (warning := chosen and server_warning(chosen)):
        return described
    result = described.result | {"warning": {"code": warning.code, "message": warning.what, "fix": warning.fix}}
    return replace(described, message=f"{described.message}\n{warning}", result=result)


@model.subcommand("show", "assistant model show")
def show() -> Outcome:
    """Show the model and its provider."""
    return _describe(Installation.load(os.environ))


@model.subcommand("list", "assistant model list")
def list_models() -> Outcome:
    """List the models of your own server. A hosted provider's are in Hermes's picker."""
    from assistant_service.hermes.model_server import served_models

    if (chosen := Installation.load(os.environ).model()) is None:
        return Outcome.failure(no_provider(), {"models": "", "model": ""})
    served = served_models(chosen) if chosen.has_own_server else []
    names = sorted({chosen.name, *(each.name for each in served)})
    missing = chosen.has_own_server and not any(each.answers_to(chosen.name) for each in served)
    starred = f"* {chosen.name}{' (the server does not list it)' if missing else ''}"
    lines = [starred if name == chosen.name else f"  {name}" for name in names]
    if not chosen.has_own_server:
        lines.append(f"For this provider's other models: {CHOOSE}")
    facts = {"models": names, "model": chosen.name}
    return Outcome("\n".join(lines), facts, facts)


@model.subcommand("set", _OLLAMA, "cat key | horneroctl assistant model set ID --url URL --key-stdin --yes")
@click.option("--url", help="An OpenAI-compatible server. Without it, the provider stays as it is.")
@click.option("--key-stdin", is_flag=True, help="Read that server's key from standard input.")
@click.option("--context", metavar="TOKENS", type=click.IntRange(1, 10**9), help="If the server does not report it.")
@confirmed
@click.argument("id")
def set_command(id: str, url: str | None, key_stdin: bool, context: int | None, confirmation: Confirmation) -> Outcome:
    """Choose a model. It answers the next question, with no restart."""
    installation = Installation.load(os.environ)
    if not re.fullmatch(r"[^\s$][^$]{0,199}", id) or not id.isprintable():
        raise click.UsageError(f"{id!r} is not a model's id.")
    url = _checked_url(url) if url is not None else None
    if context and context < LEAST_CONTEXT:
        raise click.UsageError(
            f"Hermes needs a context of at least {LEAST_CONTEXT} tokens (64K). "
            "To use a smaller model for short conversations, give --context 65536."
        )
    before = installation.model()
    if url is None and before is None:
        raise no_provider()
    if key_stdin and not (url or (before and before.provider == "custom")):
        raise click.UsageError("--key-stdin goes with --url. A hosted provider's key is set by `model setup`.")
    if "model" in read_yaml(installation.paths.overlay / "config.yaml"):
        raise AssistantError("model.managed", "The model is set by the administrator's policy for Hermes.")

    def act() -> Outcome:
        from assistant_service.hermes.model_server import is_local_but_not_ollama

        key = key_from_stdin("server's key") if key_stdin else None
        Receipts(installation.paths).make_folder(installation.profile.home)
        not_ollama = url is not None and is_local_but_not_ollama(url)
        set_model(installation.profile, id, url, key, context, not_ollama=not_ollama)
        return _describe_with_warning(installation)

    step = f"Use {id}{f' at {url}' if url else ''}, in {installation.paths.show(installation.profile.config)}"
    return confirmation.then([step], act, {"model": id})


@model.subcommand("setup", "assistant model setup")
def pick() -> Outcome:
    """Open Hermes's own picker of providers and models, for the assistant's profile."""
    installation = Installation.load(os.environ)
    hermes, profile = find_hermes(installation.settings, os.environ), installation.profile
    if not (can_prompt() and sys.stdin.isatty()):
        what = "Hermes's picker needs a terminal. Without one, name an OpenAI-compatible server."
        raise AssistantError("model.needs-terminal", what, "horneroctl assistant model set ID --url URL --yes")
    Receipts(installation.paths).make_folder(profile.workdir)
    # A sign-in opens the browser, so the picker gets the desktop too.
    passed = (
        "TERM",
        "COLORTERM",
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "XDG_RUNTIME_DIR",
        "DBUS_SESSION_BUS_ADDRESS",
        "BROWSER",
    )
    environment = profile.environment(os.environ) | {name: os.environ[name] for name in passed if name in os.environ}
    with exec.start_attached([hermes, "model"], environment, profile.workdir, stdout=1) as picker:
        if picker.wait():
            raise AssistantError(
                "model.picker-failed", f"Hermes's picker ended with status {picker.returncode}.", CHOOSE
            )
    refuse_outside_providers(effective_config(profile, installation.paths))
    return _describe(installation)


def _checked_url(url: str) -> str:
    """Ollama and llama-server print their address without the /v1 that their OpenAI interface lives under."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or re.search(r"[\s$]", url):
        raise click.UsageError("--url must be an http or https address, such as http://127.0.0.1:11434/v1.")
    if "@" in parts.netloc:
        raise click.UsageError("--url must not hold a password. Give the key with --key-stdin.")
    return url.rstrip("/").removesuffix("/chat/completions") + ("" if parts.path.strip("/") else "/v1")
