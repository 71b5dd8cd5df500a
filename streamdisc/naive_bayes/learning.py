"""Counting rows, and learning how far to trust each count."""

from typing import Any

import numpy as np

from streamdisc.compiled import inlined, kernel
from streamdisc.naive_bayes.scoring import locate, opinions, softmax, weigh, workspace
from streamdisc.naive_bayes.tables import (
    HALF_LIVES,
    NOMINAL,
    NUMERIC,
    PAIR,
    PREVIOUS,
    PRIOR,
    RECENT_ROWS,
    WIDTHS,
    Recent,
    Tables,
)
from streamdisc.types import Floats, Ints

WEIGHT_RATE = 0.1
PRIOR_RATE = 0.2
CORRECTION_RATE = 0.1
KEEP = 0.9999
"""The share of AdaGrad's sums kept at each step, so that learning never stops."""
MAX_PULL = 100.0
"""The most weight that a row has in a step, so that one huge row does not stall the next."""
RETURNS = 10
"""Weights are learned once classes have come back about this often. Until then the rows may be a
file sorted by class, which would only teach the model to repeat the last label."""
GROWTH = 2 ** (1 / np.array(HALF_LIVES))
REACH = 6
BELLS = np.exp(-0.5 * (np.arange(REACH + 1) / np.array([*WIDTHS, 1.5])[:, None]) ** 2)
"""The share that goes to the bins 0, 1, 2... away, of a count in each smoothing, and last of a
correction."""


@inlined
def neighbours(term: Any, slot: int) -> range:
    """The slots within REACH of `slot`. Only bins have any beside them."""
    if term.kind != NUMERIC:
        return range(slot, slot + 1)
    return range(max(slot - REACH, term.first), min(slot + REACH + 1, term.first + term.size))


@inlined
def descend(tables: Tables, slots: Ints, evidence: Floats, errors: Floats) -> None:
    """One AdaGrad step on the log loss, for the weights and corrections that the row used."""
    squared_error = 0.0
    for error in errors:
        squared_error += error * error
    for t in range(len(slots)):
        slot, kind = slots[t], tables.terms[t].kind
        if slot < 0:
            continue
        rate = PRIOR_RATE if kind in (PRIOR, PREVIOUS) else WEIGHT_RATE
        memories, smoothings = opinions(kind, len(tables.units))
        for m in range(memories):
            for s in range(smoothings):
                slope = 0.0
                for c in range(len(errors)):
                    slope += errors[c] * evidence[t, m, s, c]
                squares = tables.squares[t, m, s] = KEEP * tables.squares[t, m, s] + slope**2
                tables.weights[t, m, s] += rate * slope / np.sqrt(1 + squares)
        if kind in (NOMINAL, NUMERIC):
            for near in neighbours(tables.terms[t], slot):
                share = BELLS[-1, abs(near - slot)]
                squares = KEEP * tables.slots[near].squares + share**2 * squared_error
                tables.slots[near].squares = squares
                step = CORRECTION_RATE * share / np.sqrt(1 + squares)
                for c in range(len(errors)):
                    tables.corrections[near, c] += step * errors[c]


@inlined
def fade(tables: Tables) -> None:
    """Age every memory by one row."""
    for m in range(1, len(tables.units)):
        tables.units[m] *= GROWTH[m]
        if tables.units[m] > 1e100:
            for slot, s, c in np.ndindex(tables.counts[:, m].shape):
                tables.counts[slot, m, s, c] /= tables.units[m]
            for t, c in np.ndindex(tables.totals[:, m].shape):
                tables.totals[t, m, c] /= tables.units[m]
            tables.units[m] = 1.0


@inlined
def remember(recent: Recent, row: Floats, label: int, weight: float) -> None:
    rows = recent.tally[0]
    recent.tally[0] += 1
    recent.tally[1] += label != recent.labels[(rows - 1) % RECENT_ROWS]
    i = rows % RECENT_ROWS
    recent.labels[i], recent.weights[i] = label, weight
    for column in range(len(row)):
        recent.values[i, column] = row[column]


@kernel
def learn_row(
    tables: Tables, recent: Recent, row: Floats, label: int, weight: float, classes: int
) -> None:
    """Predict the row, train the weights on the error, then count the row."""
    remember(recent, row, label, weight)
    slots, evidence, points = workspace(tables, classes)
    weigh(tables, row, slots, evidence, points)
    if recent.tally[1] >= classes + RETURNS:
        errors = np.empty(classes)
        softmax(points, errors)
        for c in range(classes):
            errors[c] = min(weight, MAX_PULL) * ((c == label) - errors[c])
        descend(tables, slots, evidence, errors)
    fade(tables)
    for t in range(len(slots)):
        slot, term = slots[t], tables.terms[t]
        if term.kind == NOMINAL and row[term.source] < 0:
            slot = int(-row[term.source])
            tables.counts[slot] = tables.corrections[slot] = tables.slots[slot].squares = 0.0
        if slot >= 0:
            for m in range(opinions(term.kind, len(tables.units))[0]):
                amount = weight * tables.units[m]
                tables.totals[t, m, label] += amount
                for near in neighbours(term, slot):
                    for s in range(len(WIDTHS)):
                        tables.counts[near, m, s, label] += BELLS[s, abs(near - slot)] * amount


@kernel
def learn_rows(
    tables: Tables, recent: Recent, rows: Floats, labels: Ints, weights: Floats, classes: int
) -> None:
    for i in range(len(rows)):
        learn_row(tables, recent, rows[i], labels[i], weights[i], classes)


@kernel
def replay(tables: Tables, recent: Recent) -> None:
    """Count the recent rows for what the summary cannot give: pairs, and bins' short memories.

    Beforehand those counts are zero, and bins have their long memory, unsmoothed, as smoothing 0.
    """
    slots = np.empty(len(tables.terms), np.int64)
    units, rows = tables.units.copy(), recent.tally[0]
    for number in range(rows - 1, max(rows - RECENT_ROWS, 0) - 1, -1):
        i = number % RECENT_ROWS
        label, weight = recent.labels[i], recent.weights[i]
        locate(tables, recent.values[i], slots)
        for t in range(len(slots)):
            kind = tables.terms[t].kind
            if slots[t] >= 0 and kind in (NUMERIC, PAIR):
                for m in range(kind == NUMERIC, opinions(kind, len(tables.units))[0]):
                    tables.counts[slots[t], m, 0, label] += weight * units[m]
                    tables.totals[t, m, label] += weight * units[m]
        for m in range(len(units)):
            units[m] /= GROWTH[m]


def recount(tables: Tables, recent: Recent) -> None:
    """Complete the counts of bins and pairs, given the bins' long memory as `replay` wants it."""
    replay(tables, recent)
    for first, size in tables.terms[tables.terms["kind"] == NUMERIC][["first", "size"]].tolist():
        counts, bins = tables.counts[first : first + size], np.arange(size)
        apart = abs(bins[:, None] - bins)
        shares = BELLS[:-1, apart.clip(max=REACH)] * (apart <= REACH)
        counts[:] = np.einsum("sab,bmc->amsc", shares, counts[:, :, 0])
