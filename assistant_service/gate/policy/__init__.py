"""The person's own policy: rules, limits and, where it is on, Sigil. It can only tighten what the gate allows."""

from assistant_service.gate.policy.decision import Action, Decision
from assistant_service.gate.policy.policy import Policy

__all__ = ["Action", "Decision", "Policy"]
