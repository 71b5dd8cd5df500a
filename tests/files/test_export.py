import json
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from streamdisc.errors import InputError
from streamdisc.export import from_json, sql_cases, to_json, to_sql
from streamdisc.versions.outputs import OUTPUTS
from tests.files.samples import probes, version_with

AWKWARD = ["x", 'a"; DROP TABLE data; --', "it's ? $1\nsplit", "größe.cm", "select"]


def in_sqlite(query, table, name="data"):
    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE {quoted(name)} ({', '.join(map(quoted, table.column_names))})")
        marks = ", ".join("?" * table.num_columns)
        rows = [tuple(row.values()) for row in table.to_pylist()]
        db.executemany(f"INSERT INTO {quoted(name)} VALUES ({marks})", rows)
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(query)]


def in_duckdb(query, table, name="data"):
    duckdb.register(name, table)
    return duckdb.sql(query).to_arrow_table().to_pylist()


databases = pytest.mark.parametrize("run", [in_sqlite, in_duckdb])


@databases
@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("classes", [(0, 1), ("a'", 'b"', True)])
def test_sql_gives_our_bins_for_every_output_and_name(run, output, classes):
    cuts = [(-1.5, 0.0, 5.55), (), (1e-7,), (1e22,), (5.55,)]
    version = version_with(dict(zip(AWKWARD, cuts, strict=True)), (-999.0,), classes)
    table = pa.table(dict.fromkeys(AWKWARD, probes(sum(cuts, ()))))
    expected = version.transform_many(table, output).to_pylist()
    assert run(to_sql(version, "my table", output), table, "my table") == expected


@databases
@given(st.sets(st.floats(-1e300, 1e300).filter(lambda x: abs(x) > 1e-280), max_size=20))
@example(set(np.random.default_rng(0).normal(size=1000).round(6).tolist()))
@example({0.002877, 0.005754, 0.011227})  # SQLite 3.40 misreads these as they stand
def test_sql_agrees_on_each_cut_and_beside_it(run, cuts):
    version = version_with({"x": sorted(cuts)})
    table = pa.table({"x": probes(cuts)})
    assert run(to_sql(version), table) == version.transform_many(table).to_pylist()


@databases
@pytest.mark.parametrize(
    "column", [pa.array([5.55, 0.1, None], pa.float32()), pa.array([2**53 + 1, -(2**63), None])]
)
def test_sql_widens_to_double_before_it_compares(run, column):
    version = version_with({"x": (0.1, 5.55, 2.0**53)})
    table = pa.table({"x": column})
    assert run(to_sql(version), table) == version.transform_many(table).to_pylist()


def test_a_column_that_sqlite_lacks_is_an_error_and_not_text():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(to_sql(version_with({"x": (1.0,)})), pa.table({"y": [1]}))


@pytest.mark.parametrize("names", [["a\0b"], [""], [1, "1"]])
def test_names_that_sql_cannot_hold_are_refused(names):
    with pytest.raises(InputError):
        sql_cases(version_with(dict.fromkeys(names, (1.0,))))


@given(st.sets(st.floats(-1e308, 1e308), max_size=5), st.text() | st.integers())
def test_json_gives_the_version_back(cuts, name):
    version = version_with({name: sorted(cuts)}, (-999.0,), ("1", 1, False))
    assert from_json(to_json(version)) == version


def places(node):
    """Every (container, key) in a JSON document."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


JUNK = [None, True, -1, 2.5, 1e308, 10**400, "", "NaN", "\ud800", [], [None], [[]], {}, {"a": []}]


@pytest.mark.filterwarnings("ignore:Bool value")
@pytest.mark.parametrize("junk", JUNK, ids=lambda junk: ascii(junk)[:9])
def test_damaged_json_is_refused_or_still_works(junk):
    text = to_json(version_with({"x": (1.0, 2.0)}, (-999.0,)))
    for i, _ in enumerate(places(json.loads(text))):
        document = json.loads(text)
        node, key = list(places(document))[i]
        node[key] = junk
        try:
            version = from_json(json.dumps(document))
        except InputError:
            continue
        for output in OUTPUTS:
            version.transform_one(dict.fromkeys(version.bins, 1.5), output)


@pytest.mark.parametrize(
    "text",
    ["", "null", "[]", "7", '"x"', "{}", "[" * 10**5, b"\xff\xfe\x00"],
    ids=lambda text: repr(text)[:9],
)
def test_other_text_is_refused(text):
    with pytest.raises(InputError):
        from_json(text)
