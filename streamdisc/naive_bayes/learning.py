"""Counting rows, and learning how far to trust each count."""

import numpy as np

from streamdisc.compiled import inlined, kernel
from streamdisc.naive_bayes.scoring import locate, neighbours, opinions, softmax, weigh, workspace
from streamdisc.naive_bayes.tables import (
    HALF_LIVES,
    NOMINAL,
    NUMERIC,
    PAIR,
    PREVIOUS,
    PRIOR,
    RECENT_ROWS,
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
SPREAD = np.exp(-0.5 * (np.arange(4) / 1.5) ** 2)
"""How much of a bin's correction goes to the bins 0, 1, 2... away."""
RETURNS = 10
"""Weights are learned once classes have come back about this often. Until then the rows may be a
file sorted by class, which would only teach the model to repeat the last label."""
GROWTH = 2 ** (1 / np.array(HALF_LIVES))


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
        memories, smoothings = opinions(tables, t)
        for m in range(memories):
            for s in range(smoothings):
                slope = 0.0
                for c in range(len(errors)):
                    slope += errors[c] * evidence[t, m, s, c]
                squares = tables.squares[t, m, s] = KEEP * tables.squares[t, m, s] + slope**2
                tables.weights[t, m, s] += rate * slope / np.sqrt(1 + squares)
        if kind in (NOMINAL, NUMERIC):
            start, stop = neighbours(tables, t, slot, len(SPREAD) - 1)
            for near in range(start, stop):
                share = SPREAD[abs(near - slot)]
                squares = KEEP * tables.slots[near].squares + share**2 * squared_error
                tables.slots[near].squares = squares
                step = CORRECTION_RATE * share / np.sqrt(1 + squares)
                for c in range(len(errors)):
                    tables.corrections[near, c] += step * errors[c]


@inlined
def count(tables: Tables, t: int, slot: int, m: int, label: int, amount: float) -> None:
    tables.counts[slot, m, label] += amount
    tables.totals[t, m, label] += amount


@inlined
def fade(tables: Tables) -> None:
    """Age every memory by one row."""
    for m in range(1, len(tables.units)):
        tables.units[m] *= GROWTH[m]
        if tables.units[m] > 1e100:
            for array in (tables.counts, tables.totals):
                for i in range(len(array)):
                    for c in range(array.shape[2]):
                        array[i, m, c] /= tables.units[m]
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
            for m in range(opinions(tables, t)[0]):
                count(tables, t, slot, m, label, weight * tables.units[m])


@kernel
def learn_rows(
    tables: Tables, recent: Recent, rows: Floats, labels: Ints, weights: Floats, classes: int
) -> None:
    for i in range(len(rows)):
        learn_row(tables, recent, rows[i], labels[i], weights[i], classes)


@kernel
def recount(tables: Tables, recent: Recent) -> None:
    """Count the recent rows again for what the summary cannot give: pairs and short memories.

    Those counts must be zero beforehand.
    """
    slots = np.empty(len(tables.terms), np.int64)
    units, rows = tables.units.copy(), recent.tally[0]
    for number in range(rows - 1, max(rows - RECENT_ROWS, 0) - 1, -1):
        i = number % RECENT_ROWS
        label, weight = recent.labels[i], recent.weights[i]
        locate(tables, recent.values[i], slots)
        for t in range(len(slots)):
            if slots[t] >= 0 and tables.terms[t].kind == PAIR:
                count(tables, t, slots[t], 0, label, weight)
            elif slots[t] >= 0 and tables.terms[t].kind == NUMERIC:
                for m in range(1, len(units)):
                    count(tables, t, slots[t], m, label, weight * units[m])
        for m in range(len(units)):
            units[m] /= GROWTH[m]
