"""Recursive minimal entropy partitioning with the minimum description length stop."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from streamdisc.algorithms.base import CountAlgorithm, Limits, Split
from streamdisc.types import Floats


def _information(counts: Floats) -> Floats:
    total = counts.sum(-1, keepdims=True)
    return -(counts * np.log(np.maximum(counts, 1e-300) / np.maximum(total, 1e-300))).sum(-1)


@dataclass(frozen=True)
class MDLP(CountAlgorithm):
    """Fayyad and Irani (1993)."""

    name: ClassVar[str] = "mdlp"

    def split(self, counts: Floats, limits: Limits) -> Split:
        least = limits.min_bin_share * counts.sum()

        def best(a: int, b: int) -> list[tuple[float, int, int, int]]:
            if b - a < 2:
                return []
            left = counts[a : b - 1].cumsum(0)
            right = counts[a + 1 : b][::-1].cumsum(0)[::-1]
            after = _information(left) + _information(right)
            after[np.minimum(left.sum(1), right.sum(1)) < least] = np.inf
            i = int(np.argmax(after <= after.min() * (1 + 1e-9)))
            parts = np.array([left[i] + right[i], left[i], right[i]])
            n, c, info = parts.sum(1), (parts > 0).sum(1), _information(parts)
            if n[0] < 2 or c[0] < 2:
                return []
            cost = math.log(n[0] - 1) + math.log(3 ** int(c[0]) - 2) - (c * info / n) @ [1, -1, -1]
            gain = info[0] - after[i]
            return [(gain, a, a + i + 1, b)] if gain > 0 and gain >= cost else []

        todo = best(0, len(counts))
        starts: list[int] = []
        while todo and len(starts) + 1 < (limits.max_bins or math.inf):
            todo.sort()
            _, a, start, b = todo.pop()
            starts.append(start)
            todo += best(a, start) + best(start, b)
        why = "" if starts else "the best split gains too little"
        return Split(np.array(sorted(starts), dtype=np.int64), why)

    def score(self, table: Floats) -> float:
        gain = _information(table.sum(0)) - _information(table).sum()
        return float(gain - (len(table) - 1) * math.log(max(table.sum(), 1)))
