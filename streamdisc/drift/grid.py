"""The monitor's own bins, which owe nothing to the labels or to the published cuts."""

import numpy as np

from streamdisc.compiled import kernel
from streamdisc.types import Codes, Floats

EDGES = 15
COLUMNS = EDGES + 2
"""A table has a column for each bin, then one for missing values."""

_RANKS = np.r_[0.01, np.arange(1, EDGES - 1) / (EDGES - 1), 0.99]


def choose_edges(values: Floats) -> Floats:
    """Edges of equally full bins, between two outer bins for values far from any of these."""
    values = np.sort(values[np.isfinite(values)])
    if not len(values):
        return np.zeros(EDGES)
    edges = values[(_RANKS * len(values)).astype(np.int64)]
    with np.errstate(over="ignore"):
        margin = edges[-1] / 2 - edges[0] / 2
        edges[0] -= margin
        edges[-1] += margin
        # A value that repeats gets a bin to itself.
        repeats = np.flatnonzero(edges[:-1] == edges[1:])
        edges[repeats] = np.nextafter(edges[repeats], -np.inf)
    return edges


@kernel
def tally(
    values: Floats, labels: Codes, votes: Floats, edges: Floats, work: Codes, table: Floats
) -> None:
    """Add each row's vote to `table`, by class and bin. `work` has room for every row."""
    for i in range(len(values)):
        value, column = values[i], 0
        for e in range(EDGES):
            column += value > edges[e]
        work[i] = labels[i] * COLUMNS + (column if value == value else COLUMNS - 1)
    flat = table.reshape(-1)
    for i in range(len(values)):
        flat[np.uint32(work[i])] += votes[i]
