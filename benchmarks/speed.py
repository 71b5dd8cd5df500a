"""The headline speeds, beside their peers: default settings, 10 Gaussian attributes, 2 classes."""

import argparse
import pickle
import subprocess
import sys
import time

import numpy as np
from datasketches import kll_doubles_sketch
from fastbinning import NumericalBinning
from river import preprocessing

import streamdisc as sd
from benchmarks.timing import best_times, print_table

ATTRIBUTES = 10
BATCH = 10_000


def gaussian(rows, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    return rng.normal(y[:, None], 1.0, (rows, ATTRIBUTES)), y


def batches(X, y, size=BATCH):
    return [(X[i : i + size], y[i : i + size]) for i in range(0, len(y), size)]


def learned(parts, **settings):
    discretizer = sd.Discretizer(**settings)
    for X, y in parts:
        discretizer.learn_many(X, y)
    return discretizer


def kll(parts, classes=2):
    sketches = [[kll_doubles_sketch(1024) for _ in parts[0][0].T] for _ in range(classes)]
    for X, y in parts:
        for label, of_class in enumerate(sketches):
            for sketch, column in zip(of_class, X[y == label].T.copy(), strict=True):
                sketch.update(column.astype(np.float64, copy=False))


def comparisons(optbinning):
    """Yields the call, its peer, the unit of work, and our and their seconds for each unit."""
    X, y = gaussian(1_000_000)
    parts = batches(X, y)
    ours, theirs = best_times(lambda: learned(parts), lambda: kll(parts))
    yield "`learn_many`", "DataSketches KLL per class", "value", ours / X.size, theirs / X.size
    if optbinning:
        command = [optbinning, "-m", "benchmarks.optbinning_peer"]
        adding, solving = map(float, subprocess.check_output(command).split()[-2:])
        yield "`learn_many`", "optbinning's sketch", "value", ours / X.size, adding
        one = learned(batches(X[:, :1], y))
        (ours,) = best_times(one.refresh, repeat=50)
        yield "`refresh`, one full attribute", "optbinning's `solve`", "rerun", ours, solving

    names = [f"x{i}" for i in range(ATTRIBUTES)]
    rows = [dict(zip(names, row, strict=True)) for row in X[:200_000].tolist()]
    labels = y[: len(rows)].tolist()
    models = {}

    def learn_ours():
        models["ours"] = model = sd.Discretizer()
        for x, label in zip(rows, labels, strict=True):
            model.learn_one(x, label)

    def learn_theirs():
        models["theirs"] = model = preprocessing.StandardScaler()
        for x, _ in zip(rows, labels, strict=True):
            model.learn_one(x)

    def transform(model):
        for x in rows:
            model.transform_one(x)

    times = np.array(best_times(learn_ours, learn_theirs)) / len(rows)
    yield "`learn_one`", "river `StandardScaler`", "row", *times
    times = best_times(lambda: transform(models["ours"]), lambda: transform(models["theirs"]))
    yield "`transform_one`", "river `StandardScaler`", "row", *np.array(times) / len(rows)

    indexer = learned(parts, output="index")
    cuts = [np.array(cuts) for cuts in indexer.version.cuts.values()]
    columns = X.T.copy()
    times = best_times(
        lambda: indexer.transform_many(X), lambda: list(map(np.searchsorted, cuts, columns))
    )
    yield "`transform_many`, indices", "`numpy.searchsorted`", "value", *np.array(times) / X.size

    target = y.astype(np.int32)
    times = best_times(
        lambda: sd.fit(X, y),
        lambda: [NumericalBinning(10, 0.05, 0.5).fit(column, target) for column in columns],
    )
    yield "`sd.fit`", "fastbinning", "value", *np.array(times) / X.size


def memory():
    discretizer = sd.Discretizer(keep_versions=1)
    for seed in range(100):
        discretizer.learn_many(*gaussian(100_000, seed))
        if seed in (0, 9, 99):
            size = len(pickle.dumps(discretizer)) / ATTRIBUTES / 1000
            yield f"{discretizer.examples:,}", f"{size:.0f}"


def seconds_to_first_cuts():
    program = (
        "import streamdisc as sd; d = sd.Discretizer()\n"
        "for i in range(1000): d.learn_one({'x': i % 20}, i % 20 > 9)\n"
        "assert d.refresh().cuts['x']"
    )
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], check=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--optbinning", metavar="PYTHON", help="an interpreter that has optbinning")
    print_table(
        ["call", "peer", "ns per", "streamdisc", "peer", "times as fast"],
        (
            (
                call,
                peer,
                unit,
                f"{ours * 1e9:,.1f}",
                f"{theirs * 1e9:,.1f}",
                f"{theirs / ours:,.1f}",
            )
            for call, peer, unit, ours, theirs in comparisons(parser.parse_args().optbinning)
        ),
    )
    print_table(["rows", "KB per attribute"], memory())
    print(f"A new process has its first cuts after {seconds_to_first_cuts():.1f} s.\n")


if __name__ == "__main__":
    main()
