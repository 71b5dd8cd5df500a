"""What the model can learn."""

import numpy as np
import pytest
from river import datasets, naive_bayes
from sklearn.datasets import load_iris

import streamdisc as sd
from tests.naive_bayes.streams import hits, labelled, rows_of


@pytest.mark.parametrize("dataset", [datasets.Phishing, datasets.Bananas, datasets.ImageSegments])
def test_makes_fewer_errors_than_gaussian_naive_bayes(dataset):
    rows = list(dataset().take(2500))
    ours, theirs = (1 - hits(m, rows).mean() for m in (sd.NaiveBayes(), naive_bayes.GaussianNB()))
    assert ours < 0.9 * theirs


def test_is_near_the_best_possible_where_attributes_are_independent():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=5000)
    X = rng.normal(0.6 * y[:, None], size=(5000, 10))
    best = ((X.mean(axis=1) > 0.3) == y)[2000:].mean()
    assert hits(sd.NaiveBayes(), rows_of(X, y))[2000:].mean() > best - 0.02


def test_copies_of_an_attribute_do_not_make_it_overconfident():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=6000)
    model = sd.NaiveBayes()
    model.learn_many(np.repeat(rng.normal(y)[:, None], 15, axis=1), y)
    values = np.linspace(0.8, 1.6, 30)
    predicted = model.predict_proba_many(np.repeat(values[:, None], 15, axis=1))
    truth = 1 / (1 + np.exp(0.5 - values))
    assert predicted[:, model.classes.index(1)].mean() == pytest.approx(truth.mean(), abs=0.1)


def test_pairs_learn_an_interaction():
    rows = labelled(lambda a, b, _: (a > 0.5) ^ (b > 0.5), 3000, attributes=3)
    assert hits(sd.NaiveBayes(), rows)[-1000:].mean() > 0.9
    assert hits(sd.NaiveBayes(pairs=False), rows)[-1000:].mean() < 0.6


def test_pairs_stop_when_there_are_too_many_attributes():
    model = sd.NaiveBayes()
    for attributes, pairs in (12, 66), (13, 0):
        rows = labelled(lambda a, *_: a > 0.5, 300, attributes)
        hits(model, rows)
        assert sum(isinstance(term, tuple) for term in model.explain_one(rows[0][0])) == pairs


def test_recovers_from_a_reversal():
    model = sd.NaiveBayes()
    hits(model, labelled(lambda a, _: a > 0.5, 10_000))
    assert hits(model, labelled(lambda a, _: a < 0.5, 700, seed=1))[200:].mean() > 0.9


def test_follows_values_that_leave_their_range():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=12_000)
    X = rng.normal(4 * y + np.arange(12_000) / 1000)[:, None]
    assert hits(sd.NaiveBayes(), rows_of(X, y))[-4000:].mean() > 0.93


def test_recency_learns_that_labels_come_in_runs():
    rng = np.random.default_rng(0)
    y = np.cumsum(rng.random(3000) < 0.1) % 2
    rows = rows_of(rng.random((3000, 2)), y)
    assert hits(sd.NaiveBayes(), rows).mean() > 0.85
    assert hits(sd.NaiveBayes(recency=False), rows).mean() < 0.8


def test_a_file_sorted_by_class_does_not_teach_the_last_label():
    X, y = load_iris(return_X_y=True)
    model = sd.NaiveBayes()
    model.learn_many(X, y)
    assert (model.predict_many(X) == y).mean() > 0.92


def test_a_long_sorted_file_neither():
    y = np.repeat([0, 1, 2], 6000)
    X = np.random.default_rng(0).normal(4 * y[:, None], size=(len(y), 2))
    model = sd.NaiveBayes()
    model.learn_many(X, y)
    assert (model.predict_many(X) == y).mean() > 0.98


def test_many_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(100, size=4000)
    X = rng.normal(np.column_stack([y // 10, y % 10]), 0.1)
    assert hits(sd.NaiveBayes(), rows_of(X, y))[-1000:].mean() > 0.95


def test_a_new_class_is_soon_predicted():
    model = sd.NaiveBayes()
    hits(model, labelled(lambda a, _: (a > 0.5) * 1, 5000))
    later = labelled(lambda a, b: np.where(b > 0.7, 2, a > 0.5), 800, seed=1)
    assert hits(model, later)[300:].mean() > 0.9


def test_a_rare_class_is_found():
    rows = labelled(lambda a, _: a > 0.99, 20_000)
    rare = np.array([y for _, y in rows])
    assert hits(sd.NaiveBayes(), rows)[rare][-100:].mean() > 0.9


def test_a_late_attribute_is_used():
    model = sd.NaiveBayes()
    rows = labelled(lambda _, b: b > 0.5, 6000)
    hits(model, [({0: x[0]}, y) for x, y in rows[:5000]])
    assert hits(model, rows[5000:])[400:].mean() > 0.95


def test_nominal_attributes_work_beside_an_identifier():
    model, rng = sd.NaiveBayes(nominal=["code"]), np.random.default_rng(0)
    codes = rng.integers(40, size=9000).tolist()
    rows = [({"code": c, "id": f"user{i}"}, c % 2) for i, c in enumerate(codes)]
    hits(model, rows[:5000])
    size = model._raw_memory_usage
    assert hits(model, rows[5000:]).mean() > 0.99
    assert model._raw_memory_usage < 1.1 * size
    assert "id" in model.explain_one(rows[-1][0])
    assert "id" not in model.explain_one(rows[0][0])


def test_weights_shift_the_odds():
    model = sd.NaiveBayes(recency=False)
    for i in range(2000):
        model.learn_one({"a": 1.0}, i % 2, w=3 if i % 2 else 1)
    assert model.predict_proba_one({"a": 1.0})[1] == pytest.approx(0.75, abs=0.02)


def test_extreme_values_and_weights_leave_it_working():
    model, rng = sd.NaiveBayes(), np.random.default_rng(0)
    for i in range(6000):
        value = rng.choice([-np.inf, -1e308, 0.0, 5e-324, 1e308, np.inf])
        model.learn_one({"a": value}, bool(value > 1), w=(1e30, 1e-300, 1.0)[i % 3])
    assert model.predict_proba_one({"a": np.inf})[True] > 0.9
    assert model.predict_proba_one({"a": -np.inf})[False] > 0.9


@pytest.mark.parametrize("present", [1, True])
def test_being_present_is_evidence(present):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=800).tolist()
    rows = [({f"word{k}": present for k in rng.integers(40, size=5) + 20 * c}, c) for c in y]
    assert hits(sd.NaiveBayes(), rows)[400:].mean() > 0.95
