"""The request to carry out a plan."""

from dataclasses import dataclass, field

from assistant_service.core.envelope import Json
from assistant_service.protocol.messages import new_run_id, take


@dataclass(frozen=True)
class Grant:
    """The person's yes to these steps of this revision, each against the state in `targets`."""

    plan: str
    revision: str
    steps: list[int]
    targets: dict[str, str]
    environment: dict[str, str]
    resume: bool
    id: str = field(default_factory=new_run_id)

    @classmethod
    def from_wire(cls, message: Json) -> "Grant":
        kinds = {
            "plan": str,
            "revision": str,
            "steps": list,
            "targets": dict,
            "environment": dict,
            "resume": bool,
            "id": str,
        }
        return cls(**{name: take(message, name, kind) for name, kind in kinds.items()})
