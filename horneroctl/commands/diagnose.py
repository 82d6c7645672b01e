"""`system diagnose`, `timeline`, `causes`, `report` and `record`. Recordings are the person's alone, and no tool's."""

import os
import shlex
import sys
import textwrap
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from assistant_service.causes.cause import Cause, Proof, known_causes
from assistant_service.core.display import size, suggestion, table
from assistant_service.core.envelope import Json, Outcome
from assistant_service.core.errors import AssistantError
from assistant_service.core.i18n import Message, Renderer, _, ngettext
from assistant_service.core.text import clean
from assistant_service.diagnosis.facts import Facts
from assistant_service.questions.complaint import understand
from assistant_service.questions.times import EXAMPLES
from assistant_service.questions.topics import AREAS
from assistant_service.tools.context import Context
from assistant_service.tools.diagnose import SYSTEM_DIAGNOSE
from assistant_service.tools.invoke import invoke, live_context, seconds_for
from assistant_service.tools.timeline import SYSTEM_TIMELINE
from horneroctl.cli import SentenceCommand, command
from horneroctl.commands.catalogue import desktop_environment
from horneroctl.completion.values import cause_ids
from horneroctl.progress import showing_progress

_PROOFS = {
    Proof.LAB: _("lab. The real fault was induced in a virtual machine, and its recording is replayed."),
    Proof.PROGRAM: _("program. A test puts the real program or kernel into this state."),
    Proof.FORMAT: _("format. It has been tried only on a stand-in, in the format that upstream documents."),
}


def _replaying(context: Context, recording: Path | None) -> Context:
    if not recording:
        return context
    from assistant_service.machine.recording import open_recording

    return replace(context, facts=Facts(open_recording(recording), context.facts.complaint))


@command(
    "diagnose",
    'system diagnose "no sound from anything"',
    "system diagnose",
    "system diagnose --probe no website loads",
    "system diagnose --from laptop.json the wifi is gone",
    cls=SentenceCommand,
)
@click.option("--from", "recording", metavar="FILE", type=Path, help="Diagnose a recording, and not this machine.")
@click.option("--probe", is_flag=True, help="Also try the gateway, the DNS servers and the proxy, with a few packets.")
@click.argument("complaint", nargs=-1)
def diagnose(complaint: Sequence[str], recording: Path | None, probe: bool) -> Outcome:
    """Find the cause of what is wrong, said in your own words. With no COMPLAINT, check every area."""
    if probe and recording:
        raise click.UsageError("--probe tries this machine's network, so it cannot go with --from.")
    understood = understand(words) if (words := clean(" ".join(complaint)).strip()) else None
    if understood is None:
        known_causes()  # importing them all takes less CPU while there is only one thread
    with showing_progress() as progress:
        context = live_context(
            desktop_environment(), seconds_for(SYSTEM_DIAGNOSE), complaint=understood, progress=progress
        )
        context = _replaying(context, recording)
        if probe:
            context = replace(context, facts=Facts(context.machine, context.facts.complaint, probing=True))
        return invoke(SYSTEM_DIAGNOSE, {}, context)


@command(
    "timeline",
    "system timeline",
    'system timeline --since "the last update"',
    'system timeline --since "last tuesday" --until yesterday',
    "system timeline --from laptop.json",
)
@click.option("--since", metavar="WHEN", help=f"Such as {EXAMPLES}. By default, 7 days.")
@click.option("--until", metavar="WHEN", help="Like --since. A day counts whole.")
@click.option("--from", "recording", metavar="FILE", type=Path, help="Show a recording's, and not this machine's.")
def timeline(recording: Path | None, **period: str | None) -> Outcome:
    """Show what happened on this machine, oldest first: updates, boots, crashes, devices, edited settings and more."""
    arguments = SYSTEM_TIMELINE.check(period)
    context = live_context(desktop_environment(), seconds_for(SYSTEM_TIMELINE))
    return invoke(SYSTEM_TIMELINE, arguments, _replaying(context, recording))


@command("report", 'system report "no sound from anything"', "system report > post.md", cls=SentenceCommand)
@click.option("--from", "recording", metavar="FILE", type=Path, help="Report on a recording, and not this machine.")
@click.argument("complaint", nargs=-1)
def report(complaint: Sequence[str], recording: Path | None) -> Outcome:
    """Write the Markdown that a forum would ask for, with no names, addresses or secrets. Nothing is uploaded."""
    from assistant_service.conversation.forum_report import write_report

    understood = understand(words) if (words := clean(" ".join(complaint)).strip()) else None
    with showing_progress() as progress:
        if sys.stderr.isatty():
            progress.working(Renderer(os.environ)(_("Looking at the machine…")))
        seconds = seconds_for(SYSTEM_DIAGNOSE) + seconds_for(SYSTEM_TIMELINE)
        return write_report(_replaying(live_context(desktop_environment(), seconds, complaint=understood), recording))


@command("record", "system record laptop.json")
@click.argument("file", type=Path)
def record(file: Path) -> Outcome:
    """Save what a diagnosis and the timeline read to FILE, masked so that it is fit to post. --from replays it."""
    from assistant_service.diagnosis.record import record as record_machine
    from assistant_service.machine.machine import Live
    from assistant_service.machine.recording import VERSION, refuse_unusable, save_recording

    refuse_unusable(file)
    say, seconds = Renderer(os.environ), seconds_for(SYSTEM_DIAGNOSE) + seconds_for(SYSTEM_TIMELINE)
    with showing_progress() as progress:

        def waiting(subjects: list[Message]) -> None:
            progress.working(say(_("Still reading {subjects}…", subjects=subjects[:3])))

        made = record_machine(Live(desktop_environment(), seconds), time.monotonic() + seconds, waiting)
    save_recording(file, made.content)
    lines = [
        _(
            "Recorded to {file} ({size}). Names, addresses and secrets are masked; it is JSON, so you can read it.",
            file=file,
            size=size(len(made.content)),
        ),
        *([_("Masking hides {causes} from the replay.", causes=made.lost)] if made.lost else []),
        _("To replay it: horneroctl system diagnose --from {file}", file=shlex.quote(str(file))),
    ]
    data = {"file": str(file), "bytes": len(made.content), "version": VERSION}
    return Outcome("\n".join(map(say, lines)), data, data | {"lost": made.lost})


def _as_json(cause: Cause, say: Renderer) -> Json:
    told = {"title": say(cause.title), "evidence": say(cause.evidence), "advice": say(cause.advice)}
    ranking = {"explains": list(cause.explains), "symptom": cause.symptom}
    return {"id": cause.id, "area": cause.area, **told, **ranking, "proof": cause.proof.value}


def _in_full(cause: Cause, say: Renderer) -> str:
    lines = [
        _("Area: {area}", area=cause.area),
        _("Evidence: {evidence}", evidence=cause.evidence),
        _("What to do: {step}", step=cause.advice),
        *([_("It explains: {causes}", causes=cause.explains)] if cause.explains else []),
        _("Proof: {proof}", proof=_PROOFS[cause.proof]),
    ]
    wrapped = (textwrap.fill(say(each), 100, initial_indent="  ", subsequent_indent="    ") for each in lines)
    return "\n".join([f"{cause.id}: {say(cause.title)}", *wrapped])


def unknown_cause(id: str) -> AssistantError:
    what = Renderer(os.environ)(_("No cause has the id {id}.", id=id)) + suggestion(id, known_causes())
    return AssistantError("cause.unknown", what, "horneroctl system causes")


@command("causes", "system causes", "system causes output-muted")
@click.argument("id", required=False, shell_complete=cause_ids)
def causes(id: str | None) -> Outcome:
    """List the causes that a diagnosis knows, or show one with its evidence and what to do."""
    say, known = Renderer(os.environ), known_causes()
    chosen = [each for area in AREAS for each in known.values() if each.area == area and id in (None, each.id, area)]
    if not chosen:
        raise unknown_cause(id or "")
    if id in known:
        message = _in_full(chosen[0], say)
    else:
        summary = ngettext(
            "{count} cause. For its evidence: horneroctl system causes ID",
            "{count} causes. For the evidence of one: horneroctl system causes ID",
            len(chosen),
        )
        message = "\n".join(
            [say(summary), "", *table((each.area, each.id, each.proof.value, say(each.title)) for each in chosen)]
        )
    data = {"count": len(chosen), "ids": [each.id for each in chosen]}
    return Outcome(message, data, {"causes": [_as_json(each, say) for each in chosen]})
