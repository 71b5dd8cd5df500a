"""Every view that a report holds. Its size is bounded, whatever the number of versions."""

from itertools import combinations
from math import isqrt

from streamdisc.report import model
from streamdisc.report.snapshot import Snapshot
from streamdisc.report.timeline import NUMBERS, timeline

TIMELINE_NUMBERS = 300_000
"""Shared out among the attributes. One with an open alert counts as `ALERTED` others."""
ALERTED = 10
COMPARISON_NUMBERS = 60_000
LEAST_COMPARED = 4


def bundle(snapshot: Snapshot) -> model.View:
    overview = model.overview(snapshot)
    names = [snapshot.named(each["name"]) for each in overview["attributes"]]
    weights = [ALERTED if name in snapshot.open_alerts else 1 for name in names]
    unit = TIMELINE_NUMBERS // max(sum(weights), 1)
    attributes = [
        model.attribute(snapshot, name, timeline(snapshot, name, numbers=min(unit * w, NUMBERS)))
        for name, w in zip(names, weights, strict=True)
    ]
    compared = model.landmarks(snapshot, _most_compared(snapshot))
    pairs = combinations(sorted(version.number for version in compared), 2)
    return {
        "overview": {**overview, "landmarks": model.stamps(compared)},
        "attributes": attributes,
        "comparisons": [model.comparison(snapshot, old, new) for old, new in pairs],
    }


def _most_compared(snapshot: Snapshot) -> int:
    """How many versions can all be compared with each other."""
    per_bin = 4 + 2 * len(snapshot.palette.titles)
    pair = sum(20 + per_bin * (len(cuts) + 2) for cuts in snapshot.active.cuts.values())
    return min(max(isqrt(2 * COMPARISON_NUMBERS // (pair or 1)), LEAST_COMPARED), model.LANDMARKS)
