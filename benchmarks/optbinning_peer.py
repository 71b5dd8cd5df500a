"""Prints optbinning's seconds per value added and per solve. It needs an environment of its own."""

import numpy as np
from optbinning import OptimalBinningSketch

from benchmarks.timing import best_times

rng = np.random.default_rng(0)
y = rng.integers(2, size=100_000)
x = rng.normal(y, 1.0)
sketch = OptimalBinningSketch()


def add():
    for start in range(0, len(x), 10_000):
        sketch.add(x[start : start + 10_000], y[start : start + 10_000])


adding, solving = best_times(add, sketch.solve, repeat=3)
print(adding / len(x), solving)
