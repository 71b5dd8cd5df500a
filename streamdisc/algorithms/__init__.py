"""The algorithms: pure functions from class counts, or from rows, to cuts."""

from dataclasses import fields
from typing import Any

import numpy as np

from streamdisc.algorithms.base import (
    Algorithm,
    CountAlgorithm,
    JointSplit,
    Limits,
    RowAlgorithm,
    Split,
)
from streamdisc.algorithms.mdlp import MDLP
from streamdisc.algorithms.midpoints import cuts_between
from streamdisc.errors import InputError
from streamdisc.types import Batch, Floats

__all__ = [
    "ALGORITHMS",
    "MDLP",
    "Algorithm",
    "CountAlgorithm",
    "JointSplit",
    "Limits",
    "RowAlgorithm",
    "Split",
    "cuts_between",
    "find_joint_split",
    "find_split",
    "resolve",
]

ALGORITHMS: dict[str, type[Any]] = {kind.name: kind for kind in (MDLP,)}


def resolve(algorithm: str | Algorithm, /, **parameters: Any) -> Algorithm:
    """The algorithm of this name and these parameters. An algorithm object stands for itself."""
    if isinstance(algorithm, Algorithm) and not parameters:
        return algorithm
    if not isinstance(algorithm, str) or algorithm not in ALGORITHMS:
        raise InputError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
    known = [field.name for field in fields(ALGORITHMS[algorithm])]
    for name in parameters:
        if name not in known:
            raise InputError(
                f"{algorithm} has no parameter {name!r}; it takes {', '.join(known) or 'none'}"
            )
    return ALGORITHMS[algorithm](**parameters)


def find_split(algorithm: CountAlgorithm, counts: Floats, limits: Limits) -> Split:
    """Run `algorithm` on one attribute."""
    if len(counts) < 2:
        return Split(np.empty(0, np.int64), "one value" if len(counts) else "all missing")
    if np.count_nonzero(counts.sum(0)) < 2:
        return Split(np.empty(0, np.int64), "one class")
    return algorithm.split(counts, limits)


def find_joint_split(algorithm: RowAlgorithm, rows: Batch, limits: Limits) -> JointSplit:
    """Run `algorithm` on a table."""
    return algorithm.split(rows, limits)
