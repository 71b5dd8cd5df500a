"""Which attributes have drifted most, and whether it matters."""

from collections.abc import Sequence
from typing import Literal

from streamdisc.drift import Alert, Measures
from streamdisc.report.snapshot import Snapshot
from streamdisc.types import Name

LARGE_PSI = 0.25
LARGE_LOSS = 0.1
"""Bits per row."""
LARGE_ALERT = LARGE_PSI / 4
"""An alert's size is about a quarter of PSI."""

Level = Literal["major", "minor", "changed", "steady"]


def score(measures: Measures) -> float:
    """1 or more is a large change. Rebinned rows do not count, as finer cuts alone rebin many."""
    psi = measures.psi - measures.psi_by_chance
    return max(psi / LARGE_PSI, measures.information_lost / LARGE_LOSS)


def level(alerts: Sequence[Alert], score: float = 0.0) -> Level:
    """Open `alerts` are major or minor. With none, a large change is only noted."""
    if not alerts:
        return "changed" if score >= 1 else "steady"
    return "major" if score >= 1 or max(a.size for a in alerts) >= LARGE_ALERT else "minor"


def ranked(snapshot: Snapshot) -> list[Name]:
    """Major alerts, then minor ones, each by size, and then the change since the baseline."""
    since = snapshot.drift.baseline

    def urgency(name: Name) -> tuple[bool, float, float]:
        alerts, change = snapshot.open_alerts.get(name, []), score(since[name])
        return level(alerts, change) == "major", alerts[0].size if alerts else 0.0, change

    return sorted((name for name in snapshot.titles if name in since), key=urgency, reverse=True)
