"""Nanoseconds per value in each client's local discretizer, counting for drift reports included.

The values are uniform and the bins equally wide, the worst case for branch prediction.
A language that is not installed is left out.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import best_times, print_table
from streamdisc_client import Client, LocalDiscretizer
from tests.clients.driver import Driver
from tests.clients.languages import LANGUAGES, lacking
from tests.service.harness import Server

CUT_COUNTS = (3, 12, 100)
VALUES = np.random.default_rng(0).random(1_000_000)
SINGLES = 20_000
"""How many values Python is given one at a time."""
REPEAT = 7


def python_times(singly, in_bulk):
    values = VALUES[:SINGLES].tolist()
    one, many = best_times(lambda: [singly(value) for value in values], in_bulk)
    return one * 1e9 / SINGLES, many * 1e9 / len(VALUES)


def local_times(local):
    return python_times(
        lambda value: local.transform_one({"x": value}),
        partial(local.transform_many, pd.DataFrame({"x": VALUES})),
    )


def numpy_times(cuts):
    return python_times(cuts.searchsorted, partial(cuts.searchsorted, VALUES))


def driver_times(language, path):
    with Driver(language) as driver:
        runs = [driver("time", path, len(VALUES)).split() for _ in range(REPEAT)]
    return np.array(runs, float).min(axis=0)


def measure(client, languages, path):
    for count in CUT_COUNTS:
        stream, cuts = f"cuts-{count}", np.linspace(0, 1, count + 2)[1:-1]
        client.create_stream(stream, cuts={"x": cuts.tolist()})
        client.learn(stream, [{"x": 0.5}], [0])
        client.refresh(stream)
        with LocalDiscretizer(client, stream) as local:
            local.save(path)
            times = {"numpy.searchsorted": numpy_times(cuts), "Python": local_times(local)}
        times |= {language.name: driver_times(language, path) for language in languages}
        for name, (one, many) in times.items():
            yield count, name, f"{one:,.1f}", f"{many:.1f}"


def main():
    languages = [language for language in LANGUAGES if not lacking(language.needs)]
    for language in languages:
        language.run(language.build)
    with (
        tempfile.TemporaryDirectory() as directory,
        Server(directory) as server,
        Client(server.address) as client,
    ):
        rows = measure(client, languages, Path(directory) / "version.json")
        print_table(["Cuts", "Client", "One value, ns", "In bulk, ns per value"], rows)


if __name__ == "__main__":
    main()
