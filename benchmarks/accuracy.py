"""Test-then-train accuracy and speed of models that learn from bins, beside river's own.

    python -m benchmarks.accuracy [FOLDER] [--models NAME ...] [--streams NAME ...] [--rows N]

A folder holds CSV files, plain or gzipped, with a header and the class in the last column. If it
also holds `peer_accuracy.csv`, a table of percentages by stream, those are shown too. Without a
folder the streams are river's bundled sets and generators. `--models all` adds sd.NaiveBayes
without its pairs and without its recency.
"""

import argparse
import time
from itertools import islice
from pathlib import Path
from statistics import fmean

import pyarrow.csv
from river import datasets, dummy, naive_bayes, tree
from river.datasets import synth

import streamdisc as sd
from benchmarks.timing import print_table

MODELS = {
    "sd.NaiveBayes": lambda: sd.NaiveBayes(),
    "no-pairs": lambda: sd.NaiveBayes(pairs=False),
    "no-recency": lambda: sd.NaiveBayes(recency=False),
    "representative": lambda: sd.Discretizer() | naive_bayes.CategoricalNB(),
    "index": lambda: sd.Discretizer(output="index") | naive_bayes.CategoricalNB(),
    "GaussianNB": naive_bayes.GaussianNB,
    "HoeffdingTree": tree.HoeffdingTreeClassifier,
    "HoeffdingAdaptiveTree": lambda: tree.HoeffdingAdaptiveTreeClassifier(seed=0),
    "repeat-last": dummy.NoChangeClassifier,
}
USUAL_MODELS = [name for name in MODELS if not name.startswith("no-")]
PEER_FILE = "peer_accuracy.csv"
PEERS = ["lofd", "pid", "ida", "idaw"]
RIVER_ROWS = 5000
WARM_UP_ROWS = 3000


def river_streams():
    return {
        "phishing": datasets.Phishing(),
        "bananas": datasets.Bananas(),
        "segments": datasets.ImageSegments(),
        "agrawal": synth.Agrawal(classification_function=6, perturbation=0.05, seed=0),
        "hyperplane": synth.Hyperplane(seed=0, n_drift_features=5, mag_change=0.005),
        "rbf-drift": synth.RandomRBFDrift(seed_model=0, seed_sample=0, change_speed=0.0005),
        "led": synth.LED(seed=0, noise_percentage=0.1, irrelevant_features=True),
        "waveform": synth.Waveform(seed=0),
        "sine-drift": synth.ConceptDriftStream(
            synth.Sine(classification_function=0, seed=0),
            synth.Sine(classification_function=2, seed=1),
            position=RIVER_ROWS // 2,
            width=100,
            seed=0,
        ),
    }


def csv_rows(path):
    table = pyarrow.csv.read_csv(path)
    for row in table.to_pylist():
        label = row.pop(table.column_names[-1])
        yield {name: value for name, value in row.items() if value is not None}, label


def csv_streams(folder):
    paths = sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")])
    return {path.name.split(".csv")[0]: csv_rows(path) for path in paths if path.name != PEER_FILE}


def peer_accuracy(folder):
    """For each stream, the accuracy of each published discretizer."""
    if folder is None or not (folder / PEER_FILE).exists():
        return {}
    rows = pyarrow.csv.read_csv(folder / PEER_FILE).to_pylist()
    return {row["stream"]: [row[peer] for peer in PEERS] for row in rows}


def prequential(model, rows):
    """Accuracy in percent over all rows, and microseconds to predict and learn each."""
    right = 0
    start = time.process_time()
    for x, y in rows:
        right += model.predict_one(x) == y
        model.learn_one(x, y)
    return 100 * right / len(rows), 1e6 * (time.process_time() - start) / len(rows)


def measure(name, rows):
    """`prequential` after a warm-up, or NaN for a model that cannot take text and meets some."""
    if name == "GaussianNB" and any(isinstance(v, str) for x, _ in rows for v in x.values()):
        return float("nan"), float("nan")
    prequential(MODELS[name](), rows[:WARM_UP_ROWS])
    return prequential(MODELS[name](), rows)


def print_figures(header, figures):
    """One row for each stream, then the means."""
    rows = {**figures, "mean": [fmean(column) for column in zip(*figures.values(), strict=True)]}
    print_table(["stream", *header], ([k, *(f"{v:.1f}" for v in row)] for k, row in rows.items()))


def print_against_peers(models, accuracy, peers):
    print("Published discretizers with naive Bayes, accuracy in %\n")
    print_figures([*PEERS, "best"], {name: [*row, max(row)] for name, row in peers.items()})

    def compare(i):
        errors = [(100 - accuracy[name][i], 100 - max(row)) for name, row in peers.items()]
        ratio = fmean(ours for ours, _ in errors) / fmean(best for _, best in errors)
        return models[i], f"{ratio:.2f}", f"{min(best - ours for ours, best in errors):+.1f}"

    header = ["model", "mean error / best peer's", "least lead over best peer, points"]
    print_table(header, map(compare, range(len(models))))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--models", nargs="+", choices=[*MODELS, "all"], default=USUAL_MODELS)
    parser.add_argument("--streams", nargs="+", help="only the streams with these names")
    parser.add_argument("--rows", type=int, help=f"per stream: all of a file, else {RIVER_ROWS}")
    args = parser.parse_args()

    models = list(MODELS) if "all" in args.models else args.models
    streams = csv_streams(args.folder) if args.folder else river_streams()
    streams = {name: rows for name, rows in streams.items() if name in (args.streams or streams)}
    if not streams:
        parser.error("found no such streams")
    limit = args.rows or (None if args.folder else RIVER_ROWS)

    accuracy, speed = {}, {}
    for name, stream in streams.items():
        rows = list(islice(stream, limit))
        accuracy[name], speed[name] = zip(*(measure(model, rows) for model in models), strict=True)

    print("Accuracy in %. `representative` and `index` are outputs in front of CategoricalNB.\n")
    print_figures(models, accuracy)
    peers = {name: row for name, row in peer_accuracy(args.folder).items() if name in streams}
    if peers and not args.rows:  # the peers' figures are for whole streams
        print_against_peers(models, accuracy, peers)
    print("Microseconds of CPU to predict and learn a row\n")
    if {"sd.NaiveBayes", "GaussianNB"} <= set(models):
        ours, theirs = models.index("sd.NaiveBayes"), models.index("GaussianNB")
        speed = {name: [*row, row[theirs] / row[ours]] for name, row in speed.items()}
        models = [*models, "GaussianNB / sd.NaiveBayes"]
    print_figures(models, speed)


if __name__ == "__main__":
    main()
