"""The cost of a value in each feature, interface and shape, against the plain case of its group.

The plain case is 10 Gaussian float64 attributes, 2 classes and default settings; for batches, NumPy
arrays of 10,000 rows, a million rows in all. Learning starts from scratch, reruns included.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import streamdisc as sd
from benchmarks.speed import batches, kll, learned
from benchmarks.timing import best_times, print_table
from streamdisc.versions.outputs import OUTPUTS

ROWS = 1_000_000
FRAMES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "pyarrow": pa.table}


def table(rows=ROWS, attributes=10, classes=2):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    return rng.normal(y[:, None] * 2 / classes, 1.0, (rows, attributes)), y


def half_missing(X):
    return np.where(np.random.default_rng(1).random(X.shape) < 0.5, np.nan, X)


def framed(kind, X):
    return FRAMES[kind]({f"x{i}": column for i, column in enumerate(X.T.copy())})


def as_dicts(X):
    names = [f"x{i}" for i in range(X.shape[1])]
    return [dict(zip(names, row, strict=True)) for row in X.tolist()]


def learning_batches():
    """Yields a name, the call, its number of values, and KLL's call on the same batches."""

    def case(name, X, y, size=10_000, convert=None, **settings):
        parts = batches(X, y, size)
        given = [convert(*part) for part in parts] if convert else parts
        peer = None if convert or settings else partial(kll, parts, y.max() + 1)
        return name, partial(learned, given, **settings), X.size, peer

    X, y = table()
    creep = np.arange(ROWS)[:, None] / 2000
    yield case("plain", X, y)
    yield case("only 100,000 rows", X[:100_000], y[:100_000])
    yield case("1 attribute", *table(attributes=1))
    yield case("1,000 attributes, 50,000 rows", *table(50_000, attributes=1000))
    yield case("26 classes", *table(classes=26))
    yield case("200 classes", *table(classes=200))
    yield case("batches of 1, 5,000 rows", X[:5000], y[:5000], 1)
    yield case("batches of 32", X, y, 32)
    yield case("one batch of 1M", X, y, ROWS)
    yield case("string labels", X, y, convert=lambda X, y: (X, np.array(["no", "yes"])[y]))
    yield case("integers", (X * 100).astype(np.int64), y)
    yield case("float32", X.astype(np.float32), y)
    yield case("half missing", half_missing(X), y)
    yield case("sorted", np.sort(X, axis=0), y)
    yield case("sorted, `forgetting=None`", np.sort(X, axis=0), y, forgetting=None)
    yield case("drifting by σ in 2,000 rows, 200,000 rows", (X + creep)[:200_000], y[:200_000])
    for kind in FRAMES:
        yield case(kind, X, y, convert=lambda X, y, kind=kind: (framed(kind, X), y))
    for forgetting in (None, sd.HalfLife(50_000), sd.Window(100_000)):
        yield case(f"`forgetting={forgetting}`", X, y, forgetting=forgetting)
    for algorithm in list(sd.algorithms.ALGORITHMS)[1:]:
        yield case(f"`{algorithm}`", X, y, algorithm=algorithm)


def row_shapes(X):
    rng, rows = np.random.default_rng(2), as_dicts(X)
    yield "plain", rows
    yield "integers", as_dicts((X * 100).astype(int))
    yield "half missing", as_dicts(half_missing(X))
    yield "keys in any order", [dict(sorted(x.items(), key=lambda _: rng.random())) for x in rows]
    yield "keys vary", [{k: v for k, v in x.items() if rng.random() < 0.8} for x in rows]
    yield "with a text attribute", [{**x, "city": "Oslo"} for x in rows]


def learning_rows():
    def learn(rows, labels):
        discretizer = sd.Discretizer()
        for x, label in zip(rows, labels, strict=True):
            discretizer.learn_one(x, label)

    X, y = table(200_000)
    for name, rows in row_shapes(X):
        yield name, partial(learn, rows, y.tolist()), X.size, None
    yield "string labels", partial(learn, as_dicts(X), [*map(str, y)]), X.size, None


def transforming_rows():
    def case(name, rows, output="representative"):
        discretizer = learned([(framed("pandas", X), y), (rows[:1], y[:1])], output=output)
        return (
            name,
            lambda: sum(map(len, map(discretizer.transform_one, rows))),
            10 * len(rows),
            None,
        )

    X, y = table(200_000)
    for name, rows in row_shapes(X[:20_000]):
        yield case(name, rows)
    for output in list(OUTPUTS)[1:]:
        yield case(f"`{output}`", as_dicts(X[:20_000]), output)


def transforming_batches():
    def case(name, rows=ROWS, size=10_000, convert=np.asarray, output="representative"):
        discretizer = learned([(convert(X), y)], output=output)
        parts = [convert(part) for part, _ in batches(X[:rows], y[:rows], size)]
        return name, lambda: sum(len(discretizer.transform_many(p)) for p in parts), 10 * rows, None

    X, y = table()
    yield case("plain")
    yield case("batches of 1", 2000, 1)
    yield case("batches of 32", 32_000, 32)
    yield case("float32", convert=np.float32)
    yield case("half missing", convert=half_missing)
    for kind in FRAMES:
        yield case(kind, convert=partial(framed, kind))
    for output in list(OUTPUTS)[1:]:
        yield case(f"`{output}`", output=output)


GROUPS = {
    "learn_many": learning_batches,
    "learn_one": learning_rows,
    "transform_one": transforming_rows,
    "transform_many": transforming_batches,
}


def measured(cases):
    plain = None
    for name, call, values, peer in cases:
        ours, *theirs = best_times(call, *[peer] * bool(peer), repeat=2)
        plain = plain or ours / values
        against = f"{theirs[0] / ours:.1f}" if peer else ""
        yield name, f"{ours / values * 1e9:,.1f}", f"{ours / values / plain:.1f}", against


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=GROUPS)
    only = parser.parse_args().only
    for name in [only] if only else GROUPS:
        header = [f"`{name}`", "ns per value", "× plain", "times as fast as KLL"]
        print_table(header, measured(GROUPS[name]()))


if __name__ == "__main__":
    main()
