"""Forgetting only what has gone stale."""

from functools import reduce

import numpy as np

from streamdisc.binning import BLOCK
from streamdisc.summary.cells import overlay
from streamdisc.summary.change import ChangeDetector
from streamdisc.summary.pane import NEGLIGIBLE, Layout
from streamdisc.summary.sample import concatenate
from streamdisc.summary.summary import Summary
from streamdisc.types import Batch, Floats


class AdaptiveSummary(Summary):
    """Keeps everything until an attribute changes; then fades that attribute's past.

    The block that showed the change keeps its full weight. Sampled rows span all attributes, so
    they fade with whichever fades most.
    """

    def __init__(self, capacity: int, sample_size: int, seed: int) -> None:
        super().__init__(capacity, sample_size, seed)
        self.detector = ChangeDetector()
        self.block: list[Batch] = []
        """The rows so far in this block."""

    def grow(self, layout: Layout) -> None:
        super().grow(layout)
        self.detector.grow(len(layout.names), len(layout.classes))

    def add(self, rows: Batch, start: int, stop: int) -> tuple[int, Floats | None]:
        stop, kept = self.detector.scan(rows, start, stop, self.rows)
        self._add(rows, start, stop)
        in_block = (self.rows - 1) % BLOCK + 1
        if in_block <= stop - start:
            self.block = []
        latest = rows[max(start, stop - in_block) : stop]
        if in_block < BLOCK:
            self.block.append(latest.copy())
            return stop, None
        earlier, self.block = self.block, []
        changed = np.flatnonzero(kept == kept)
        if not len(changed):
            return stop, None
        kept = np.fmin(kept, 1.0)
        if drift := kept.min() < 1:
            self._fade(kept)
            self._restore(concatenate([*earlier, latest]), kept)
        for a in changed.tolist():
            self.detector.reset(a, self.cells(a))
        return stop, kept if drift else None

    def _fade(self, kept: Floats) -> None:
        pane = self.panes[0]
        pane.store.fade(kept, self.unit * NEGLIGIBLE)
        if pane.sample:
            pane.sample.fade(kept.min(), self.unit)

    def _restore(self, block: Batch, kept: Floats) -> None:
        """Give the block back the weight that it just lost."""
        pane = self.panes[0]
        for a in np.flatnonzero(kept < 1).tolist():
            pane.store.add(block.with_weights(block.weights * (1 - kept[a])), 0, len(block), only=a)
        if pane.sample:
            lost = block.with_weights(block.weights * (1 - kept.min()))
            pane.sample.add(lost, self.rows - len(block))

    def merge(self, other: Summary) -> None:
        super().merge(other)
        self.block = []
        for a in range(len(self.layout.names)):
            self.detector.reset(a, self.cells(a))

    def append(self, later: Summary) -> Floats | None:
        shards = later.shards(self.layout)
        unit = max(sum(shard.totals.sum() for shard in shards) / later.rows, later.unit)
        kept = np.ones(len(self.layout.names))
        for a in range(len(kept)):
            kept[a] = self.detector.judge(a, reduce(overlay, (s.cells(a) for s in shards)), unit)
        if drift := kept.min(initial=1) < 1:
            self._fade(kept)
        self.merge(later)
        return kept if drift else None
