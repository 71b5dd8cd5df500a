"""Slow, obvious models of the rough-set notions, and small random tables to try them on."""

from itertools import combinations, pairwise

from hypothesis import strategies as st


@st.composite
def tables(draw, nominal=True):
    """Rows as dicts, their labels and their weights."""
    numbers = st.integers(0, draw(st.integers(1, 6))).map(float)
    columns = dict.fromkeys("abcd"[: draw(st.integers(1, 4))], numbers)
    if nominal and draw(st.booleans()):
        columns["kind"] = st.sampled_from("xyz")
    row = st.tuples(st.fixed_dictionaries(columns), st.sampled_from("PQR"), st.integers(1, 3))
    return tuple(map(list, zip(*draw(st.lists(row, min_size=2, max_size=18)), strict=True)))


def separated(rows, labels, features):
    """The pairs of differently labelled rows on which some feature differs."""
    return {
        (i, j)
        for i, j in combinations(range(len(rows)), 2)
        if labels[i] != labels[j]
        and any(feature(rows[i]) != feature(rows[j]) for feature in features)
    }


def columns(names):
    return [lambda row, name=name: row[name] for name in names]


def sides(cuts):
    """Each cut as a yes/no feature."""
    return [lambda row, n=name, c=cut: row[n] > c for name, found in cuts.items() for cut in found]


def candidates(rows):
    numeric = [name for name in rows[0] if name != "kind"]
    levels = {name: sorted({row[name] for row in rows}) for name in numeric}
    return {name: [(a + b) / 2 for a, b in pairwise(values)] for name, values in levels.items()}


def minimal_sets(names, kept):
    """Every minimal subset of `names` for which `kept` gives what it gives for all of them."""
    subsets = (s for size in range(len(names) + 1) for s in combinations(names, size))
    enough = [set(s) for s in subsets if kept(s) == kept(names)]
    return {frozenset(s) for s in enough if not any(other < s for other in enough)}


def group_of(rows, i, names):
    return {j for j, row in enumerate(rows) if all(row[name] == rows[i][name] for name in names)}


def lower(rows, labels, label, names):
    return {i for i in range(len(rows)) if {labels[j] for j in group_of(rows, i, names)} == {label}}


def upper(rows, labels, label, names):
    return {i for i in range(len(rows)) if label in {labels[j] for j in group_of(rows, i, names)}}


def positive(rows, labels, names):
    return set().union(*(lower(rows, labels, label, names) for label in labels))


def holds(condition, row):
    name, above, up_to, equals = condition
    if equals is not None:
        return row[name] == equals
    return (above is None or row[name] > above) and (up_to is None or row[name] <= up_to)


def matched(conditions, rows):
    return {i for i, row in enumerate(rows) if all(holds(c, row) for c in conditions)}
