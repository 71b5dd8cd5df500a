"""Alerts, and their bounded history."""

from dataclasses import dataclass, replace
from enum import StrEnum

from streamdisc.types import Name

KEPT = 1000
"""The most resolved alerts in a history. Open ones are always kept."""


class Kind(StrEnum):
    """What changed. Each equals its name in lower case."""

    MISSING = "missing"
    VALUES = "values"
    BOUNDARY = "boundary"
    CLASSES = "classes"


@dataclass(frozen=True)
class Alert:
    """One episode of drift, as it stood when it was read."""

    id: int
    attribute: Name | None
    """None for a change in the class shares."""
    kind: Kind
    examples: int
    """Labelled rows learned when it opened."""
    resolved: int | None
    """Labelled rows learned when it resolved, or None while it is open."""
    size: float
    """How far things had moved when it opened, from 0 to 1 (nothing in common)."""
    message: str

    def __str__(self) -> str:
        state = "open" if self.resolved is None else f"resolved at {self.resolved:,}"
        subject = "" if self.attribute is None else f"{self.attribute}: "
        return f"row {self.examples:,}: {subject}{self.message} ({state})"


class AlertLog:
    """Alerts by id, oldest first. An attribute has at most one open alert of each kind."""

    def __init__(self) -> None:
        self.alerts: dict[int, Alert] = {}
        self.last_id = 0
        self.open_ids: dict[tuple[Name | None, Kind], int] = {}

    def open(
        self, attribute: Name | None, kind: Kind, examples: int, size: float, message: str
    ) -> Alert:
        self.last_id += 1
        alert = Alert(self.last_id, attribute, kind, examples, None, size, message)
        self.add(alert)
        return alert

    def add(self, alert: Alert) -> None:
        self.alerts[alert.id] = alert
        if alert.resolved is None:
            self.open_ids[alert.attribute, alert.kind] = alert.id

    def resolve(self, attribute: Name | None, kind: Kind, examples: int) -> list[Alert]:
        """Resolve the open alert of this kind, if there is one."""
        id = self.open_ids.pop((attribute, kind), None)
        if id is None:
            return []
        alert = self.alerts[id] = replace(self.alerts[id], resolved=examples)
        if len(self.alerts) > KEPT + len(self.open_ids):
            del self.alerts[next(a.id for a in self.alerts.values() if a.resolved is not None)]
        return [alert]
