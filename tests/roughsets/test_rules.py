from collections import Counter

import numpy as np
import pytest
from hypothesis import given

import streamdisc as sd
from streamdisc.roughsets import Condition, DecisionTable
from tests.roughsets import brute_force as slow


def totals(chosen, labels, weights):
    return Counter(labels[i] for i in chosen for _ in range(weights[i]))


def to_cover(cover, label, rows, labels, weights):
    if cover != "majority":
        return getattr(slow, cover)(rows, labels, label, rows[0])
    groups = [totals(slow.group_of(rows, i, rows[0]), labels, weights) for i in range(len(rows))]
    return {i for i, counts in enumerate(groups) if counts[label] == max(counts.values())}


@pytest.mark.parametrize("cover", ["lower", "upper", "majority"])
@pytest.mark.parametrize("lem2", [True, False])
@given(drawn=slow.tables())
def test_rules_cover_exactly_with_nothing_spare(cover, lem2, drawn):
    rows, labels, weights = drawn
    table = DecisionTable(*drawn)
    rules = table.lem2(cover) if lem2 else table.reduct_rules([table.attributes], cover)
    for label in set(labels):
        wanted = to_cover(cover, label, *drawn)
        own = {rule: slow.matched(rule.conditions, rows) for rule in rules if rule.label == label}
        assert set().union(*own.values()) == wanted
        for rule, matched in own.items():
            assert matched.difference(*(own[other] for other in own if other != rule))
            for spare in rule.conditions:
                assert slow.matched(set(rule.conditions) - {spare}, rows) - wanted
            counts = totals(matched, labels, weights)
            assert (rule.support, rule.confidence) == (
                counts[label],
                counts[label] / counts.total(),
            )
            assert rule.certain == (rule.confidence == 1)
            assert rule.certain or cover != "lower"


@pytest.mark.parametrize("with_kind", [False, True])
def test_the_vote_is_by_strength_and_partial_matching(with_kind):
    random = np.random.default_rng(0)

    def draw(rows, kinds):
        numbers = random.integers(7, size=(rows, 4)).tolist()
        return [
            dict(zip("abcd", row, strict=True))
            | ({"kind": random.choice(kinds)} if with_kind else {})
            for row in numbers
        ]

    rules = DecisionTable(draw(400, list("xyz")), random.integers(3, size=400)).lem2("upper")
    assert len(rules) > 128
    seen = set()
    for x in draw(300, list("wxyz")):
        missed = [sum(not slow.holds(c, x) for c in rule.conditions) for rule in rules]
        least, votes = min(missed), np.zeros(3)
        voters = [rule for rule, count in zip(rules, missed, strict=True) if count == least]
        for rule in voters:
            for label, count in rule.counts.items():
                votes[label] += count * (1 - least / (len(rule.conditions) + 1))
        shares = rules.predict_proba_one(x)
        assert shares == pytest.approx(dict(enumerate(votes / votes.sum())))
        assert shares[rules.predict_one(x)] == max(shares.values())
        shown = [line for line in rules.debug_one(x).splitlines() if "→" in line]
        assert shown == [rule.describe() for rule in voters]
        seen.add(("No rule matches" in rules.debug_one(x), least > 0))
    assert seen == {(False, False), (True, True)}


def test_odd_values_in_a_row():
    X, y = [{"a": a} for a in range(10)], [a // 3 for a in range(10)]
    rules = DecisionTable(X, y, cuts=sd.fit(X, y, "md_heuristic", special={"a": [-9]})).lem2()
    for missing in ({}, {"a": None}, {"a": np.nan}, {"a": -9}):
        assert rules.predict_one(missing) == 1
        assert "a is missing" in rules.debug_one(missing)
    assert [rules.predict_one({"a": a}) for a in (-np.inf, 2.5, np.float32(2.6), np.inf)] == [
        0,
        0,
        1,
        3,
    ]
    with pytest.raises(sd.InputError, match="'a' is numeric"):
        DecisionTable(X, y).lem2().predict_one({"a": "seven"})


def test_without_rules_the_class_shares_decide():
    rules = DecisionTable([[1]] * 4, list("abbb")).lem2()
    assert rules.predict_one({0: 1}) == "b"
    assert rules.predict_proba_one({0: 1}) == {"a": 0.25, "b": 0.75}
    assert "no rules" in rules.debug_one({0: 1})


def test_conditions_read_in_the_attributes_units():
    assert str(Condition("petal", 2.45, 4.75)) == "2.45 < petal ≤ 4.75"
    assert str(Condition(3, above=40.0)) == "x[3] > 40"
    assert str(Condition("smokes", equals=False)) == "smokes = False"
