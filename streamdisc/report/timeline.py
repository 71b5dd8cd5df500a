"""One attribute's bins over time, thinned to what a chart can show."""

from itertools import pairwise
from typing import Any

import numpy as np

from streamdisc.report.snapshot import Snapshot
from streamdisc.types import Ints, Name
from streamdisc.versions.bins import UNKNOWN

MOST_FRAMES = 500
LEAST_FRAMES = 8
NUMBERS = 30_000
"""About how many a timeline may hold."""


def timeline(
    snapshot: Snapshot, name: Name, start: float = 0, stop: float = np.inf, numbers: int = NUMBERS
) -> dict[str, Any]:
    """A frame for each version that was the latest between rows `start` and `stop`.

    If those are too many, the ones that changed this attribute's cuts come first, and the rest are
    evenly spaced. `exact` says whether every change of the cuts has its frame.
    """
    versions, rows = snapshot.versions, snapshot.rows
    bins = [version.bins.get(name, UNKNOWN) for version in versions]
    changes = np.flatnonzero([old.cuts != new.cuts for old, new in pairwise([UNKNOWN, *bins])])
    gaps = np.flatnonzero(np.diff([version.number for version in versions]) > 1)

    first, last = np.searchsorted(rows, [start, stop], "right")
    inside = np.arange(max(first - 1, 0), last)
    width = max((len(bins[i].counts) for i in inside.tolist()), default=1)
    cost = 4 + width * (len(snapshot.palette.titles) + 1)
    room = min(max(numbers // cost, LEAST_FRAMES), MOST_FRAMES)
    wanted = np.intersect1d(changes, inside)
    chosen = _spaced(wanted, rows, room * 3 // 4) if len(inside) > room else inside
    chosen = np.union1d(chosen, _spaced(inside, rows, max(room - len(chosen), 2)))

    shown = [(versions[i], bins[i]) for i in chosen.tolist()]
    values = [x for _, b in shown if b is not UNKNOWN for x in b.representatives]
    changed = versions[changes[-1]] if len(changes) else None
    return {
        "numbers": [version.number for version, _ in shown],
        "rows": [version.examples for version, _ in shown],
        "times": [round(version.time) for version, _ in shown],
        "cuts": [b.cuts for _, b in shown],
        "shares": [snapshot.palette.shares(b.counts, version.classes) for version, b in shown],
        "extent": [min(values, default=0.0), max(values, default=0.0)],
        "gaps": [[versions[i].examples, versions[i + 1].examples] for i in gaps.tolist()],
        "exact": bool(np.isin(wanted, chosen).all()),
        "changed": changed
        and {"number": changed.number, "rows": changed.examples, "time": round(changed.time)},
    }


def _spaced(positions: Ints, rows: Ints, most: int) -> Ints:
    """The first of `positions`, and the last in each of equal stretches of rows."""
    if len(positions) <= most:
        return positions
    own = rows[positions]
    ends = np.searchsorted(own, np.linspace(own[0], own[-1], most)[1:], "right") - 1
    return positions[np.union1d([0], ends)]
