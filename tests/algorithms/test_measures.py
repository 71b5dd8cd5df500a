import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from streamdisc import InputError, measures
from tests.algorithms import model

OF_TABLES = [measures.chi_square, measures.caim, measures.cacc, measures.ameva, measures.mdl_test]


def test_worked_values():
    table = [[3, 0, 3], [0, 6, 0], [0, 3, 0]]
    assert measures.caim(table) == 3.5
    assert round(measures.cacc(table), 5) == 0.64733
    assert round(measures.ameva([[2, 5, 1], [1, 3, 3]]), 5) == 0.44362
    assert round(measures.chi_square([[2, 1, 5], [4, 2, 3]]), 5) == 1.44618
    assert round(measures.chi_square([[2, 1, 5], [4, 2, 3]], smoothing=1e-4), 5) == 1.44613


@given(st.integers(0, 2**32))
def test_entropy_and_chi_square_agree_with_scipy(seed):
    table = np.random.default_rng(seed).uniform(0.1, 50, (4, 3))
    assert measures.entropy(table[0]) == pytest.approx(stats.entropy(table[0]))
    assert measures.chi_square(table) == pytest.approx(stats.chi2_contingency(table).statistic)


def test_mdl_test_gives_both_sides_of_the_inequality():
    needed = (math.log(19) + math.log(7) - 2 * math.log(2)) / 20
    assert measures.mdl_test([[10, 0], [0, 10]]) == pytest.approx((math.log(2), needed, True))
    with pytest.raises(InputError, match="two bins"):
        measures.mdl_test([[1, 2]])


@pytest.mark.parametrize("measure", OF_TABLES)
def test_empty_classes_and_empty_tables(measure):
    assert measure([[2, 0, 5], [4, 0, 1]]) == pytest.approx(measure([[2, 5], [4, 1]]))
    assert not np.any(measure([[0, 0], [0, 0]]))


@pytest.mark.parametrize("measure", OF_TABLES)
@pytest.mark.parametrize("table", [[], [1, 2], [[1], [2, 3]], [[1], [-1]], [[1], [np.nan]], "text"])
def test_what_is_not_a_table_of_counts_is_refused(measure, table):
    with pytest.raises(InputError, match="counts must be"):
        measure(table)


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from("ab"), st.integers(0, 3)), min_size=1))
def test_measures_of_rows_match_their_definitions(rows):
    numbers, letters, y = zip(*rows, strict=True)
    X = [{"number": number, "letter": letter} for number, letter, _ in rows]
    found = (
        measures.inconsistency_rate(X, y),
        measures.level_of_consistency(X, y),
        measures.xi(X, y),
    )
    assert found == pytest.approx(model.purity([numbers, letters], y))


def test_one_even_group_is_as_bad_as_can_be():
    X, y = [[0], [0]], [0, 1]
    assert (measures.level_of_consistency(X, y), measures.xi(X, y)) == (0, 0.5)
    assert measures.xi(X, y, w=[3, 1]) == 0.25
