"""`streamdisc replay` beside reading the same Parquet file and calling `learn_many`.

    python -m benchmarks.files [ROWS]

Each runs as a process of its own, start-up included, so that its peak memory can be read.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.timing import best_times, print_table

ATTRIBUTES = 10

BY_HAND = """
import sys, pyarrow as pa, pyarrow.parquet, streamdisc as sd
d = sd.Discretizer()
for rows in map(pa.table, pyarrow.parquet.ParquetFile(sys.argv[1]).iter_batches()):
    d.learn_many(rows.drop_columns("y"), rows["y"])
d.refresh()
"""


def write_rows(path, rows):
    """Gaussian attributes of two classes, in row groups of a million."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet

    rng = np.random.default_rng(0)
    schema = pa.schema([*((f"x{i}", pa.float64()) for i in range(ATTRIBUTES)), ("y", pa.int64())])
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for start in range(0, rows, 1_000_000):
            y = rng.integers(0, 2, min(rows - start, 1_000_000))
            writer.write_table(
                pa.table([*rng.normal(y, size=(ATTRIBUTES, len(y))), y], schema=schema)
            )


def run(peaks, name, *arguments):
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{name} failed")
    peaks[name] = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main(rows=10_000_000):
    with tempfile.TemporaryDirectory() as folder:
        path, saved, out = (f"{folder}/{name}" for name in ("in.parquet", "saved", "out.parquet"))
        # A child's peak counts its parent's, so this process must stay small.
        run({}, "writing", "-c", f"import benchmarks.files as f; f.write_rows({path!r}, {rows})")
        command = ["-m", "streamdisc.cli"]
        runs = {
            "pyarrow's reader and `learn_many`": ["-c", BY_HAND, path],
            "`streamdisc replay`": [*command, "replay", path, "-t", "y", "--save", saved],
            "`streamdisc apply`, to Parquet": [*command, "apply", saved, path, "-o", out],
            "`streamdisc --help`": [*command, "--help"],
        }
        peaks = {}
        calls = [partial(run, peaks, name, *arguments) for name, arguments in runs.items()]
        times = best_times(*calls, repeat=2)
    print_table(
        [f"{rows:,} rows of {ATTRIBUTES} attributes", "Seconds", "Against the first", "Peak MB"],
        [
            [name, f"{seconds:.2f}", f"{seconds / times[0]:.2f}x", f"{peaks[name]:.0f}"]
            for name, seconds in zip(runs, times, strict=True)
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
