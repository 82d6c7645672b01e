"""A machine that will not sleep, will not stay asleep, or does not wake."""

from collections.abc import Iterator

from assistant_service.causes.cause import Certainty, Finding, Level, Proof, ago, cause, fix
from assistant_service.causes.process_fixes import ending
from assistant_service.causes.unit_fixes import InhibitorServices
from assistant_service.core.display import size, span
from assistant_service.core.i18n import Detail, _, ngettext
from assistant_service.core.secrets import mask_secrets
from assistant_service.sources.boot import LastBoot
from assistant_service.sources.memory import Memory
from assistant_service.sources.processes import Processes
from assistant_service.sources.sleep import Hibernation, Inhibitor, Lid, Sleep, SleepSettings
from assistant_service.sources.source import IfNeeded, Unavailable
from assistant_service.sources.units import UnitFiles

_WILL_NOT_SLEEP = ("sleep", "lid", "hibernate", "sleep-drain")
_AT_ONCE_SECONDS = 20
_LONG_SLEEP_SECONDS = 300


@cause(
    "sleep-inhibited",
    "sleep",
    _("a program that blocks sleep"),
    _("logind lists an inhibitor of sleep or idle in mode block. Those that only delay are normal."),
    _("Close that program, or let it finish."),
    fits=_WILL_NOT_SLEEP,
    proof=Proof.LAB,
)
def inhibited(
    inhibitors: list[Inhibitor], processes: Processes | None, services: InhibitorServices | None
) -> Iterator[Finding]:
    for each in (one for one in inhibitors if one.mode.startswith("block") and {"sleep", "idle"} & set(one.what)):
        # systemd-inhibit gives its whole command line unless it is told a name.
        first = each.who.partition(" ")[0].rpartition("/")[2] or "?"
        who = each.who if first == each.who else Detail(mask_secrets(each.who)[0], "processes", "program", first)
        text = _("{who} is blocking sleep.", who=who)
        if "sleep" not in each.what:
            text = _("{who} keeps the machine from counting as idle, so it does not sleep by itself.", who=who)
        evidence: list[tuple[str, object]] = [
            (
                "logind",
                _("PID {pid} holds a lock on {what}, in mode {mode}", pid=each.pid, what=each.what, mode=each.mode),
            )
        ]
        evidence += (
            [("logind", _("its reason: {why}", why=Detail(each.why, "processes", "reason")))] if each.why else []
        )
        holder = processes.application_of(each.pid) if processes and each.pid in processes.table else None
        names, fixes = (holder.names, ending(holder)) if holder else ((), [])
        if services and each.pid in services.of:
            fixes = [fix("unit_stop", unit=services.of[each.pid], scope="system")]
        certainty = Certainty.CERTAIN if "sleep" in each.what else Certainty.LIKELY
        yield Finding(
            Level.NOTICE,
            text,
            _("Close {who}, or let it finish.", who=who),
            evidence,
            certainty,
            (first, *names),
            fixes=fixes,
        )


@cause(
    "sleep-target-masked",
    "sleep",
    _("sleep switched off in systemd"),
    _("sleep.target or suspend.target is masked, or sleep.conf has AllowSuspend=no."),
    _("Unmask the targets, or remove that line."),
    fits=_WILL_NOT_SLEEP,
    explains=("hibernate-unavailable",),
    on_request=True,
    proof=Proof.LAB,
)
def target_masked(files: UnitFiles, settings: SleepSettings) -> Iterator[Finding]:
    if masked := files.masked("system", "sleep.target", "suspend.target", "systemd-suspend.service"):
        every = " ".join([*masked, *files.masked("system", "hibernate.target", "hybrid-sleep.target")])
        text, step = (
            _("Sleep is switched off: {unit} is masked.", unit=masked[-1]),
            _("Allow it again: sudo systemctl unmask {units}", units=every),
        )
        yield Finding(
            Level.NOTICE,
            text,
            step,
            [("/etc/systemd/system", _("linked to /dev/null: {units}", units=masked))],
            about=tuple(masked),
            only_when_asked=True,
            fixes=[fix("unit_unmask", unit=every, scope="system")],
        )
    elif path := settings.forbidden_in:
        text, step = (
            _("Sleep is switched off in {path}.", path=path),
            _("Remove the line AllowSuspend=no: sudoedit {path:sh}", path=path),
        )
        yield Finding(Level.NOTICE, text, step, [(path, "AllowSuspend=no")], only_when_asked=True)


@cause(
    "nvidia-sleep-units-off",
    "sleep",
    _("NVIDIA's sleep services not enabled"),
    _("The driver is set to keep video memory, and nvidia-suspend.service is not enabled."),
    _("Enable nvidia-suspend, nvidia-resume and nvidia-hibernate."),
    fits=("sleep", "wakes"),
    explains=("suspend-failed", "resume-hung"),
)
def nvidia_units_off(settings: SleepSettings, unit_files: IfNeeded[UnitFiles]) -> Iterator[Finding]:
    if not settings.nvidia_needs_units:
        return
    file = unit_files().files.get(("system", "nvidia-suspend.service"))
    if not (file and file.wanted_by):
        text = _("NVIDIA's driver needs its own services around sleep, and they are not enabled.")
        step = _("Enable them: sudo systemctl enable nvidia-suspend nvidia-resume nvidia-hibernate")
        yield Finding(
            Level.WARNING,
            text,
            step,
            [("/proc/driver/nvidia/params", "PreserveVideoMemoryAllocations: 1")],
            Certainty.LIKELY,
            fixes=[fix("unit_enable", unit="nvidia-suspend nvidia-resume nvidia-hibernate", scope="system", now="no")],
        )


@cause(
    "suspend-failed",
    "sleep",
    _("a device or task that refuses to suspend"),
    _("The last attempt failed, by the kernel's log or /sys/power/suspend_stats, which name the device or task."),
    _("Unplug or unload that device, or end that task."),
    fits=("sleep", "wakes", "lid", "sleep-drain"),
    explains=("wakes-at-once",),
    proof=Proof.LAB,
)
def suspend_failed(settings: SleepSettings, sleeps: list[Sleep] | None) -> Iterator[Finding]:
    last = sleeps[0] if sleeps else None
    # The counters do not say which came last, and the log misses a failure that it has no words for.
    counted = settings.failures and (not settings.successes or last is None or last.seconds < _AT_ONCE_SECONDS)
    if not (counted or (last and last.failed)):
        return
    blamed = settings.failed_device or (last.blamed if last else "")
    text = _("Suspend fails, because {culprit} refuses.", culprit=blamed) if blamed else _("Suspend fails.")
    tally = _(
        "{failures} failed and {successes} worked since boot", failures=settings.failures, successes=settings.successes
    )
    evidence: list[tuple[str, object]] = [("/sys/power/suspend_stats", tally)]
    evidence += (
        [("/sys/power/suspend_stats", _("it stopped at the step {step}", step=settings.failed_step))]
        if settings.failed_step
        else []
    )
    step = _(
        "Unplug that device or end that task, and try again. The kernel says more: journalctl -k -g 'PM: |Freezing'"
    )
    sure = (last and last.failed) or not settings.successes
    yield Finding(
        Level.WARNING,
        text,
        step,
        evidence,
        Certainty.CERTAIN if sure else Certainty.POSSIBLE,
        (blamed,),
        only_when_asked=not sure,
    )


@cause(
    "wakes-at-once",
    "sleep",
    _("something that wakes the machine at once"),
    _("The last sleeps each ended within seconds, with no failure. /sys/power/pm_wakeup_irq hints at the source."),
    _("Switch waking off for that device."),
    fits=("wakes", "sleep", "sleep-drain"),
    on_request=True,
    proof=Proof.LAB,
)
def wakes_at_once(sleeps: list[Sleep], settings: SleepSettings) -> Iterator[Finding]:
    short = next(
        (index for index, each in enumerate(sleeps) if each.failed or each.seconds >= _AT_ONCE_SECONDS), len(sleeps)
    )
    if short:
        times = ngettext(
            "the last sleep, {when}, lasted {time}",
            "the last {count} sleeps were this short; the last, {when}, lasted {time}",
            short,
            when=ago(sleeps[0].age),
            time=span(sleeps[0].seconds),
        )
        evidence = [
            ("journalctl -k", times),
            *[("/sys/power/pm_wakeup_irq", _("woken by {source}", source=settings.wake_source))]
            * bool(settings.wake_source),
        ]
        step = _("See what may wake it, and try with each switched off in turn: grep enabled /proc/acpi/wakeup")
        certainty = Certainty.LIKELY if short > 1 else Certainty.POSSIBLE
        yield Finding(
            Level.NOTICE,
            _("The machine goes to sleep, and a device wakes it within seconds."),
            step,
            evidence,
            certainty,
            only_when_asked=True,
        )


@cause(
    "resume-hung",
    "sleep",
    _("a sleep that never ended"),
    _("The last boot's journal ends with going to sleep. A battery that ran flat looks the same."),
    _("Try another kernel, and update the firmware."),
    fits=("sleep", "system-crash", "sleep-drain"),
    on_request=True,
    proof=Proof.LAB,
)
def resume_hung(last: LastBoot) -> Iterator[Finding]:
    if last.ending == "asleep":
        text = _(
            "The machine went to sleep {when} and never woke: it hung, or its battery ran flat.",
            when=ago(last.last.age),
        )
        step = _("If the battery was not empty, update the firmware (fwupdmgr update), and try another kernel.")
        evidence = [("journalctl -b -1", _("it ends at going to sleep, with no return and no shutdown"))]
        yield Finding(Level.NOTICE, text, step, evidence, Certainty.LIKELY, only_when_asked=True)


@cause(
    "sleep-drains-battery",
    "sleep",
    _("a sleep that is too shallow"),
    _("The mode is s2idle, and last_hw_sleep is 0 after a long sleep. s2idle alone is no fault."),
    _("Update the firmware, or use deep sleep where it is offered."),
    fits=("sleep-drain",),
)
def shallow_sleep(settings: SleepSettings, sleeps: list[Sleep] | None) -> Iterator[Finding]:
    if "[s2idle]" not in settings.modes:
        return
    if sleeps is None:
        raise Unavailable(_("The kernel's messages cannot be read."))
    if settings.successes and settings.deepest_sleep == 0 and sleeps and sleeps[0].seconds >= _LONG_SLEEP_SECONDS:
        step = _("Update the firmware: fwupdmgr update")
        if "deep" in settings.modes:
            step = _("Try the deeper mode, until the next boot: echo deep | sudo tee /sys/power/mem_sleep")
        evidence = [
            ("/sys/power/mem_sleep", settings.modes),
            ("/sys/power/suspend_stats/last_hw_sleep", _("0, after a sleep of {time}", time=span(sleeps[0].seconds))),
        ]
        yield Finding(
            Level.NOTICE,
            _("In its last sleep the hardware never reached its low-power state."),
            step,
            evidence,
            Certainty.LIKELY,
        )


@cause(
    "lid-ignored",
    "sleep",
    _("a lid that is set to do nothing"),
    _("The one of logind's HandleLidSwitch settings that applies now is ignore, or a program has taken the lid over."),
    _("Change that setting."),
    fits=("lid",),
    on_request=True,
    proof=Proof.LAB,
)
def lid_ignored(lid: Lid, inhibitors: list[Inhibitor]) -> Iterator[Finding]:
    if lid.action in ("ignore", "lock"):
        text, fixes = _("Closing the lid is set not to suspend."), [fix("lid_suspend", setting=lid.setting)]
        if lid.setting.endswith("Docked"):
            fixes = []  # that is its default, so there is no line to take out
            text = _("Closing the lid is set not to suspend while a dock or a second screen is connected, as now.")
        step = _(
            "Set {setting}=suspend in /etc/systemd/logind.conf, or in the file of logind.conf.d "
            "that sets it, and reboot.",
            setting=lid.setting,
        )
        evidence: list[tuple[str, object]] = [("logind", f"{lid.setting}={lid.action}")]
        yield Finding(Level.NOTICE, text, step, evidence, only_when_asked=True, fixes=fixes)
    elif holder := next((each for each in inhibitors if "handle-lid-switch" in each.what), None):
        who = Detail(holder.who, "processes", "program", holder.who.partition(" ")[0].rpartition("/")[2])
        text = _("{who} has taken the lid over, so the desktop's own power settings decide.", who=who)
        evidence = [("logind", _("PID {pid} holds a lock on handle-lid-switch", pid=holder.pid))]
        yield Finding(
            Level.NOTICE,
            text,
            _("Look at what those settings say about the lid."),
            evidence,
            Certainty.POSSIBLE,
            only_when_asked=True,
        )


@cause(
    "hibernate-unavailable",
    "sleep",
    _("hibernation that is not set up"),
    _(
        "logind's CanHibernate is na: there is too little swap on a disk, no resume device, or the "
        "kernel is locked down."
    ),
    _("Provide what is missing."),
    fits=("hibernate",),
    on_request=True,
)
def cannot_hibernate(hibernation: Hibernation, memory: Memory) -> Iterator[Finding]:
    if hibernation.possible:
        return
    evidence = [
        ("logind", "CanHibernate na"),
        (
            "/proc/swaps",
            _("{swap} on disk, for {memory} of memory", swap=size(hibernation.swap_on_disk), memory=size(memory.total)),
        ),
    ]
    certainty = Certainty.CERTAIN
    if hibernation.locked_down:
        text, step = (
            _("The kernel forbids hibernation, as it does under Secure Boot."),
            _("Switch Secure Boot off, or use suspend."),
        )
    elif hibernation.swap_on_disk < memory.used:
        text = _("There is not enough swap on a disk to hibernate into. zram does not count.")
        step = _("Add a swap file or partition of about {size}.", size=size(memory.total))
    else:
        text, certainty = _("Hibernation is not set up, though there is swap."), Certainty.LIKELY
        step = _("Add resume= for the swap to the kernel's command line, and look for AllowHibernation in sleep.conf.")
    yield Finding(Level.NOTICE, text, step, evidence, certainty, only_when_asked=True)
