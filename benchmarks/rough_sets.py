"""Accuracy and speed of the rough-set classifiers and discretizers.

    python -m benchmarks.rough_sets [FOLDER]

FOLDER holds CSV tables whose last column is the class. Without one, scikit-learn's sets are used.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from river.tree import HoeffdingTreeClassifier
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier

import streamdisc as sd
from benchmarks.timing import best_times, print_table
from streamdisc.roughsets import DecisionTable, DynamicReductClassifier, LEM2Classifier

CLASSIFIERS = LEM2Classifier, DynamicReductClassifier


def load(folder):
    if folder is None:
        names = "iris", "wine", "breast_cancer", "digits"
        return {n: getattr(datasets, f"load_{n}")(return_X_y=True, as_frame=True) for n in names}
    frames = {path.stem: pd.read_csv(path) for path in sorted(Path(folder).glob("*.csv"))}
    if not frames:
        sys.exit(f"there are no CSV files in {folder}")
    return {name: (frame.iloc[:, :-1], frame.iloc[:, -1]) for name, frame in frames.items()}


def overlapping(rows, attributes):
    """Two Gaussian classes, 0.3σ apart on each attribute, which need many cuts and rules."""
    random = np.random.default_rng(0)
    y = random.integers(2, size=rows)
    return pd.DataFrame(random.normal(size=(rows, attributes)) + 0.3 * y[:, None]), y


def trained(classifier, X, y):
    model = classifier()
    model.learn_many(X, y)
    model.refresh()
    return model


def predictions(model, rows):
    return [model.predict_one(x) for x in rows]


def accuracy(name, X, y):
    folds = [np.arange(len(y)) % 5 == fold for fold in range(5)]
    cells = [name]
    for classifier in CLASSIFIERS:
        right = rules = 0
        for test in folds:
            model = trained(classifier, X[~test], y[~test])
            right += (y[test] == predictions(model, X[test].to_dict("records"))).sum()
            rules += len(model.rules)
        cells += [f"{right / len(y):.1%}", round(rules / 5)]
    trees = [DecisionTreeClassifier(random_state=0).fit(X[~test], y[~test]) for test in folds]
    right = sum((tree.predict(X[t]) == y[t]).sum() for tree, t in zip(trees, folds, strict=True))
    return [*cells, f"{right / len(y):.1%}", round(np.mean([t.get_n_leaves() for t in trees]))]


def induction(name, X, y):
    cuts = sd.fit(X, y, "md_heuristic")
    times = best_times(
        lambda: DecisionTable(X, y, cuts=cuts).lem2(),
        trained(LEM2Classifier, X, y).refresh,
        trained(DynamicReductClassifier, X, y).refresh,
        lambda: DecisionTreeClassifier().fit(X, y),
        repeat=3,
    )
    return [name, len(DecisionTable(X, y, cuts=cuts).lem2()), *(f"{1e3 * t:.1f}" for t in times)]


def prediction(name, X, y):
    """Each timed pass is over rows that the models have neither learned nor predicted."""
    X, y = X.sample(frac=1, random_state=0), pd.Series(y).sample(frac=1, random_state=0)
    half, rows, tree = len(y) // 2, X.to_dict("records"), HoeffdingTreeClassifier()
    for x, label in zip(rows[:half], y[:half], strict=True):
        tree.learn_one(x, label)
    models = [*(trained(classifier, X[:half], y[:half]) for classifier in CLASSIFIERS), tree]
    size = half // 4

    def next_pass(model, starts):
        start = next(starts)
        predictions(model, rows[start : start + size])

    passes = (partial(next_pass, model, iter(range(half, len(y), size))) for model in models)
    return [name, *(f"{1e6 * t / size:.1f}" for t in best_times(*passes, repeat=3))]


def discretizing(rows):
    X, y = overlapping(rows, 10)
    fits = [partial(sd.fit, X, y, name) for name in ("md_heuristic", "dynamic_reducts", "mdlp")]
    return [f"{rows:,}", *(f"{t:.3f}" for t in best_times(*fits, repeat=1))]


def main(folder=None):
    tables = load(folder)
    print("Accuracy over five folds by row number, default settings\n")
    print_table(
        ["Table", "LEM2", "rules", "Dynamic reducts", "rules", "scikit-learn tree", "leaves"],
        (accuracy(name, *table) for name, table in tables.items()),
    )
    tables["5,000 × 20, noisy"] = overlapping(5000, 20)
    print("Inducing rules, ms\n")
    print_table(
        [
            "Table",
            "Rules under `md_heuristic`",
            "`lem2()` under `md_heuristic`",
            "LEM2 `refresh()`",
            "Dynamic reducts `refresh()`",
            "scikit-learn tree",
        ],
        (induction(name, *table) for name, table in tables.items()),
    )
    print("`predict_one`, µs\n")
    print_table(
        ["Table", "LEM2", "Dynamic reducts", "river's Hoeffding tree"],
        (prediction(name, *table) for name, table in tables.items()),
    )
    print("`sd.fit` of 10 noisy attributes, s\n")
    print_table(
        ["Rows", "`md_heuristic`", "`dynamic_reducts`", "`mdlp`"],
        map(discretizing, (5000, 10_000, 100_000)),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
