"""A change that can be shown before it is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from assistant_service.core.files import locked
from assistant_service.core.paths import Paths
from assistant_service.lifecycle.installation import LOCK_SECONDS


@dataclass
class Plan:
    """`notes` say what is left alone, or what the person should know."""

    steps: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    data: dict[str, object] = field(default_factory=dict)
    actions: list[Callable[[], object]] = field(default_factory=list)

    def add(self, step: str, action: Callable[[], object]) -> None:
        self.steps.append(step)
        self.actions.append(action)


def carry_out(env: Mapping[str, str], make_plan: Callable[[], Plan]) -> Plan:
    """The plan is made again under the lock: another command may have done part of it meanwhile."""
    with locked(Paths(env).lifecycle_lock, LOCK_SECONDS):
        plan = make_plan()
        for action in plan.actions:
            action()
    return plan
