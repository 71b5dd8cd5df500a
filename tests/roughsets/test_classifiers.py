import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from river import checks
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

import streamdisc as sd
from streamdisc.algorithms import ALGORITHMS
from streamdisc.cli import commands
from streamdisc.roughsets import DynamicReductClassifier, LEM2Classifier

CLASSIFIERS = [LEM2Classifier, DynamicReductClassifier]
both = pytest.mark.parametrize("classifier", CLASSIFIERS)


def stream(rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((rows, 2)), columns=["a", "b"])
    X["kind"] = random.choice(["x", "y"], rows)
    return X, (X["a"] > 0.5) & (X["kind"] == "x")


@pytest.mark.parametrize(
    ("model", "check"),
    [
        pytest.param(model, check, id=f"{type(model).__name__}-{check.__name__}")
        for model in (classifier() for classifier in CLASSIFIERS)
        for check in checks.yield_checks(model)
        if check.__name__ not in model._unit_test_skips()
    ],
)
def test_rivers_checks(model, check):
    check(model.clone())


@both
@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_accuracy(classifier, load):
    X, y = load(return_X_y=True, as_frame=True)
    right = 0
    for test in (np.arange(len(y)) % 5 == fold for fold in range(5)):
        model = classifier()
        model.learn_many(X[~test], y[~test])
        model.refresh()
        right += (y[test] == [model.predict_one(x) for x in X[test].to_dict("records")]).sum()
    assert right / len(y) > 0.91


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_any_algorithm_bins_the_sample(algorithm):
    X, y = stream(300)
    model = LEM2Classifier(algorithm)
    model.learn_many(X, y)
    assert [model.predict_one({"a": a, "b": 0.5, "kind": "x"}) for a in (0.1, 0.9)] == [False, True]


@both
@pytest.mark.parametrize("every", [None, 70])
def test_batching_and_copying_change_nothing(classifier, every):
    X, y = stream(500)
    y, w = y.astype(object).mask(X["b"] > 0.9, None), np.arange(500) % 3
    by_row, by_batch = (
        classifier(sample_size=100, every=every),
        classifier(sample_size=100, every=every),
    )
    for part in np.array_split(np.arange(500), 6):
        for x, label, weight in zip(X.iloc[part].to_dict("records"), y[part], w[part], strict=True):
            by_row.learn_one(x, label, weight)
        by_batch.learn_many(X.iloc[part], y[part], w[part])
        assert list(by_row.rules) == list(by_batch.rules)
        by_row, by_batch = pickle.loads(pickle.dumps(by_row)), copy.deepcopy(by_batch)
    assert by_row.rules
    assert len(by_row.table) == 100


def test_rules_change_on_the_schedule_or_on_refresh():
    model, changes = LEM2Classifier(every=10), []
    for i in range(1, 26):
        before = model.rules
        model.learn_one({"a": i}, i > 5)
        changes += [i] * (model.rules is not before)
    assert changes == [10, 20]
    assert [rule.support for rule in model.refresh()] == [20, 5]


@both
@pytest.mark.parametrize("forgetting", ["adaptive", sd.Window(500)])
def test_rules_follow_a_change(classifier, forgetting):
    X, y = stream(3000)
    model = classifier(forgetting=forgetting)
    model.learn_many(X, y)
    model.learn_many(X[:2000], ~y[:2000])
    assert model.predict_one({"a": 0.9, "b": 0.5, "kind": "x"}) is False


@both
def test_a_refused_row_or_batch_changes_nothing(classifier):
    model = classifier()
    model.learn_many(*stream(50))
    before = list(model.refresh())
    with pytest.raises(sd.InputError, match="'a' is numeric"):
        model.learn_one({"a": "high"}, True)
    with pytest.raises(sd.InputError, match="'a' is numeric"):
        model.learn_many([{"a": 0.1}] * 40 + [{"a": "high"}], [True] * 41)
    assert list(model.refresh()) == before


@pytest.mark.parametrize(
    "bad",
    [{"cover": "all"}, {"sample_size": 10**6}, {"every": 0}, {"algorithm": "x"}, {"reducts": 0}],
)
def test_bad_parameters_are_refused(bad):
    with pytest.raises(sd.InputError, match=next(iter(bad))):
        DynamicReductClassifier(**bad)


def test_the_rules_command(tmp_path):
    path = tmp_path / "people.csv"
    rows = (
        f"{age},{12 * age},{age % 2},{'old' if age >= 50 else 'young'}" for age in range(20, 70)
    )
    path.write_text("\n".join(["age,months,odd,group", *rows]))

    def run(*options):
        result = CliRunner().invoke(commands, ["rules", str(path), "--target", "group", *options])
        assert result.exit_code == 0, result.output
        return result

    assert run().stdout.splitlines() == [
        "Core: (none)",
        "",
        "Relative reducts (all 2, most stable first)",
        "  100%  age",
        "  100%  months",
        "",
        "Rules (2, strongest first)",
        "  age ≤ 49.5 → young  [support 30, certain]",
        "  age > 49.5 → old  [support 20, certain]",
    ]
    assert "months > 594 → old" in run("--reducts", "2").stdout
    assert "30 of the 50 rows" in run("--sample-size", "30").stderr
    assert "md_heuristic" in run("--ignore", "age", "--ignore", "months").stderr


@both
def test_a_clone_with_its_attributes_goes_on_alike_and_apart(classifier):
    rows = [{"a": a} for a in np.random.default_rng(0).random(600).tolist()]
    model = classifier()
    for x in rows[:101]:
        model.learn_one(x, x["a"] > 0.5)
    clone = model.clone(include_attributes=True)
    for each, other in ((model, clone), (clone, model)):
        before = other.predict_one({"a": 0.9})
        for x in rows[101:]:
            each.learn_one(x, x["a"] < 0.5)
        assert each.predict_one({"a": 0.9}) is False
        assert other.predict_one({"a": 0.9}) is before
    assert list(clone.rules) == list(model.rules)
