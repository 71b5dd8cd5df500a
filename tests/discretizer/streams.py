"""An awkward stream, and a way to compare two discretizers that have seen one."""

import numpy as np

import streamdisc as sd

FORGETTING = [None, "adaptive", sd.HalfLife(150), sd.Window(500)]


def awkward(rows=3000, seed=0):
    """Drift, missing values, text, a late attribute, a late class and fractional weights."""
    rng = np.random.default_rng(seed)
    for i in range(rows):
        a = rng.random()
        label = "late" if i > 1100 and a > 0.9 else int(a > (0.3 if i < 1500 else 0.7))
        x = {"a": a, "n": int(rng.integers(9)), "city": str(rng.choice(["Oslo", "Lima"]))}
        if rng.random() < 0.1:
            x["n"] = None
        if i > 700:
            x["late"] = a + rng.normal(0, 0.1)
        yield x, label, float(rng.choice([1, 1, 0.7, 2]))


def learn(discretizer, rows):
    for row in rows:
        discretizer.learn_one(*row)
    return discretizer


def outcome(discretizer):
    """Every version's number, row count, cuts and representatives, and the alerts."""
    discretizer.refresh()
    return list(discretizer.alerts), [
        (
            v.number,
            v.examples,
            {n: (b.cuts, b.representatives) for n, b in v.bins.items() if b.cuts},
        )
        for v in discretizer.versions
    ]
