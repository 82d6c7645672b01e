"""`assistant policy`: the person's own rules, limits and Sigil."""

import getpass
import json
import os
import re
import signal
import sys

import click

from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.errors import AssistantError
from assistant_service.core.files import locked, make_private_folder, write_private
from assistant_service.core.paths import Paths
from assistant_service.core.settings import ENABLED, load_settings
from assistant_service.core.text import one_line
from assistant_service.gate.policy import Action, Decision, Policy, forecast, hook
from assistant_service.gate.policy.document import parse, read_content
from assistant_service.gate.policy.editing import with_sigil
from assistant_service.gate.policy.overview import overview
from assistant_service.gate.policy.sigil.key import as_key, read_key
from assistant_service.gate.policy.sigil.settings import ORIGIN, POLICY_HASH, origin_of
from horneroctl.cli import Command, group
from horneroctl.completion.values import tool_names
from horneroctl.confirmation import Confirmation, confirmed

policy = group(
    "policy",
    "Show, check and prove your own rules. They can only tighten what the assistant may do.",
    "assistant policy show",
    "assistant policy check theme_show id=dusk",
    default="show",
)
sigil = group(
    "sigil",
    "Have Sigil Sign judge each call too.",
    "assistant policy sigil enable --dry-run",
    "assistant policy sigil disable --yes",
)
policy.add_command(sigil)


@policy.subcommand("show", "assistant policy show", "assistant policy show --json")
def show() -> Outcome:
    """Show the rules and limits in force, and what is sent off this machine."""
    return overview(Paths())


@policy.subcommand(
    "check", "assistant policy check theme_show id=dusk", """assistant policy check terminal '{"command": "ls"}'"""
)
@click.argument("tool", shell_complete=tool_names)
@click.argument("args", nargs=-1)
def check(tool: str, args: tuple[str, ...]) -> Outcome:
    """Say what would happen to a call. ARGS is a JSON object or key=value words. Nothing is run, counted or sent."""
    paths, arguments = Paths(), _arguments(args)
    rules = Policy(paths)
    try:
        document = rules.document()
    except AssistantError as error:
        return Outcome.failure(error, {"tool": tool, "decision": Action.DENY, "hookDecision": Action.DENY})
    decision = forecast.at_gate(paths, rules, tool, arguments)
    in_hook = forecast.at_hook(paths, rules, tool, arguments)
    lines = [f"{decision.action}: {decision.reason}"]
    foreign = decision.code == "tool.unknown"
    if foreign:
        lines.append(f"In your own Hermes, through `policy hook`: {in_hook.action}. {in_hook.reason}")
    if document.sigil and (in_hook if foreign else decision).action is not Action.DENY:
        lines.append("Sigil would be asked too, and could deny it. This check does not contact Sigil.")
    if decision.action is not Action.DENY and not load_settings(paths)[ENABLED]:
        lines.append("The assistant is disabled, so for now it makes no calls at all.")
    facts = {
        "tool": tool,
        "decision": decision.action.value,
        "reason": decision.reason,
        "reasonCode": decision.code,
        "hookDecision": in_hook.action.value,
        "sigil": document.sigil is not None,
    }
    return Outcome("\n".join(lines), facts, facts)


def _arguments(words: tuple[str, ...]) -> Json:
    if words and words[0].lstrip().startswith("{"):
        try:
            return dict(json.loads(" ".join(words)))
        except (ValueError, RecursionError) as error:
            raise click.UsageError(f"ARGS is not valid JSON: {error}.") from None
    arguments: Json = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not (key and equals) or key in arguments:
            raise click.UsageError(f"ARGS is one JSON object, or key=value once for each key, not {one_line(word)!r}.")
        arguments[key] = value
    return arguments


@policy.subcommand("test", "assistant policy test")
def test() -> Outcome:
    """Prove on the running gateway that the gate is registered and blocks a denied call. No provider is asked."""
    from assistant_service.lifecycle.canary import prove_gate
    from assistant_service.lifecycle.installation import Installation

    Policy(Paths()).document()
    prove_gate(Installation.load(os.environ))
    facts = {"registered": True, "blocked": True}
    return Outcome("The gate is registered: Hermes put a canary call to it, and obeyed its denial.", facts, facts)


@policy.command(
    "hook", cls=Command, examples=["""echo '{"tool_name": "terminal"}' | horneroctl assistant policy hook"""]
)
def run_hook() -> None:
    """Gate your own Hermes: a pre_tool_call shell hook that prints {} or a block, and blocks on any error."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        decision = hook.judge(0, os.environ)
    except KeyboardInterrupt:
        decision = Decision(Action.DENY, "The hook was stopped before it had decided.", "interrupted")
    print(hook.reply(decision))


@sigil.subcommand(
    "enable",
    "assistant policy sigil enable --dry-run",
    "cat key | horneroctl assistant policy sigil enable --key-stdin --yes",
)
@click.option("--url", help="Where Sigil Sign answers. Without it, the policy's url or else the hosted service.")
@click.option("--policy-hash", metavar="HEX", help="Accept only decisions that are signed under this Sigil policy.")
@click.option("--key-stdin", is_flag=True, help="Read the API key from standard input.")
@confirmed
def enable(url: str | None, policy_hash: str | None, key_stdin: bool, confirmation: Confirmation) -> Outcome:
    """Ask Sigil before each call. This says what leaves the machine, and sends nothing itself."""
    paths = Paths()
    changes: dict[str, str | bool] = {"enabled": True}
    if url is not None:
        if not (origin := origin_of(url)):
            raise click.UsageError(f"--url must be {ORIGIN}.")
        changes["url"] = origin
    if policy_hash is not None:
        if not re.fullmatch(POLICY_HASH, policy_hash):
            raise click.UsageError("--policy-hash must be 64 hexadecimal digits.")
        changes |= {"policy_hash": policy_hash.lower(), "verify": "enforce"}
    before = Policy(paths).document().sigil
    settings = parse(_edited(paths, changes), paths).sigil
    assert settings
    settings.require_extra()
    if not (key_stdin or confirmation.dry_run):
        read_key(paths)
    steps = [f"Store the API key in {paths.show(paths.sigil_key)}"] if key_stdin else []
    if settings != before:
        steps.append(f"Turn Sigil on in {paths.show(paths.policy)}. {settings.disclosure}")

    def act() -> Outcome:
        if key_stdin:
            write_private(paths.sigil_key, _typed_key().encode() + b"\n")
        if settings != before:
            _save(paths, changes)
        facts = {"sigil": True, "url": settings.origin, "changed": bool(steps)}
        return Outcome(f"Sigil is on. {settings.disclosure}", facts, facts)

    return confirmation.then(steps, act, {"sigil": before is not None})


@sigil.subcommand("disable", "assistant policy sigil disable --yes")
@confirmed
def disable(confirmation: Confirmation) -> Outcome:
    """Stop asking Sigil. Its settings and its key are kept."""
    paths = Paths()
    was = Policy(paths).document().sigil is not None

    def act() -> Outcome:
        if was:
            _save(paths, {"enabled": False})
        facts = {"sigil": False, "changed": was}
        return Outcome(f"Sigil is {'now' if was else 'already'} off.", facts, facts)

    steps = [f"Turn Sigil off in {paths.show(paths.policy)}, so that calls no longer need its consent"] if was else []
    return confirmation.then(steps, act, {"sigil": was})


def _edited(paths: Paths, changes: dict[str, str | bool]) -> bytes:
    content = read_content(paths) or b""
    parse(content, paths)
    return with_sigil(content, changes)


def _save(paths: Paths, changes: dict[str, str | bool]) -> None:
    make_private_folder(paths.config)
    with locked(paths.config, 10):
        write_private(paths.policy, _edited(paths, changes))


def _typed_key() -> str:
    typed = getpass.getpass("Sigil API key: ") if sys.stdin.isatty() else sys.stdin.readline(8192)
    if not (key := as_key(typed)):
        raise click.UsageError("Standard input does not hold a Sigil API key, which is one word on one line.")
    return key
