"""`sd.spark.fit` beside Spark's own `QuantileDiscretizer`, on the same Parquet file.

    python -m benchmarks.spark [ROWS]

It needs Java and the `spark` extra, and takes a few minutes at the default ten million rows.
"""

import sys
import tempfile

import streamdisc as sd
from benchmarks.files import ATTRIBUTES, write_rows
from benchmarks.spark_session import local_cluster
from benchmarks.timing import best_times, print_table


def main(rows=10_000_000):
    from pyspark.ml.feature import QuantileDiscretizer

    with tempfile.TemporaryDirectory() as folder, local_cluster(megabytes=2048) as spark:
        write_rows(f"{folder}/rows.parquet", rows)
        frame = spark.read.parquet(f"{folder}/rows.parquet")
        names = frame.columns[:ATTRIBUTES]
        peer = QuantileDiscretizer(
            numBuckets=10, inputCols=names, outputCols=[f"{name}_bin" for name in names]
        )
        ours, theirs = best_times(
            lambda: sd.spark.fit(frame, "y"), lambda: peer.fit(frame), repeat=1
        )
    print_table(
        ["Two executors of one core", "`sd.spark.fit`", "`QuantileDiscretizer`", "Speed-up"],
        [
            [
                f"{rows:,} rows of {ATTRIBUTES} attributes",
                f"{ours:.1f} s",
                f"{theirs:.1f} s",
                f"{theirs / ours:.1f}x",
            ]
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
