"""Keeping the counts in step with the rows learned, the summary and its cuts."""

from collections.abc import Mapping
from itertools import pairwise
from math import nan
from typing import Any

import numpy as np

from streamdisc.binning import BLOCK, count_bins
from streamdisc.engine import Engine
from streamdisc.labels import read_label
from streamdisc.naive_bayes import learning
from streamdisc.naive_bayes.reading import read_row, read_rows
from streamdisc.naive_bayes.tables import HALF_LIVES, empty_recent, with_room
from streamdisc.naive_bayes.terms import Terms
from streamdisc.rows import RowBuffer
from streamdisc.scheduler import FIRST_GAP
from streamdisc.settings import Settings
from streamdisc.types import Batch, Name

RECOUNT_EVERY = 8 * BLOCK
"""While the cuts stand still the counts are read again this often, to forget as the summary has."""


class Model:
    """Gives each row to the engine, which checks it, and then to the kernels.

    It looks for new cuts only at fixed row counts, so batching changes nothing.
    """

    def __init__(self, settings: Settings, pairs: bool, recency: bool) -> None:
        self.engine = Engine(settings)
        self.schema = self.engine.schema
        self.version = self.engine.version
        """The version whose bins are in `terms`."""
        self.terms = Terms(memories=len(HALF_LIVES) if recency else 1)
        self.previous = nan
        """The slot of the last label learned."""
        self._buffer = RowBuffer(self.engine)
        self._recent = empty_recent()
        self._pairs = pairs
        self._rows, self._due = 0, 1
        self._shape = (0, 0)

    def learn_one(self, x: Mapping[Name, Any], y: Any, w: float) -> None:
        self._buffer.add(x, y, w)
        if self.engine.schema is not self.schema:
            self._follow_schema()
        code = self.schema.codes.get(y) if type(y) in (str, int, bool) else self._code(y)
        if code is None or not (weight := float(w)):
            return
        row = read_row(self.terms, x, self.previous, learning=True)
        learning.learn_row(
            self.terms.tables, self._recent, row, code, weight, len(self.terms.labels)
        )
        self._advance(1, code)

    def _code(self, y: Any) -> int | None:
        label = read_label(y)
        return None if label is None else self.schema.codes.get(label)

    def learn_many(self, batch: Batch) -> None:
        schema, settings = self.schema, self.engine.settings
        rows = schema.conform(batch, settings)
        rows = rows[(rows.labels >= 0) & (rows.weights > 0)]
        news = [row for row, _ in schema.steps(batch, rows, settings)]
        for start, stop in pairwise(sorted({0, *news, len(rows)})):
            while start < stop:
                part = rows[start : min(stop, start + self._due - self._rows)]
                self._learn_part(part)
                start += len(part)

    def _learn_part(self, part: Batch) -> None:
        """Learn rows of which only the first can bring a new class or attribute."""
        self._buffer.engine.learn(part)
        if self.engine.schema is not self.schema:
            self._follow_schema()
        terms = self.terms
        codes = np.array([self.schema.codes.get(c, -1) for c in part.classes])[part.labels]
        previous = np.append(self.previous, np.take(terms.labels, codes[:-1]))
        rows = read_rows(terms, part, previous, learning=True)
        learning.learn_rows(
            terms.tables, self._recent, rows, codes, part.weights, len(terms.labels)
        )
        self._advance(len(part), codes[-1])

    def _advance(self, rows: int, last: int) -> None:
        self.previous = self.terms.labels[last]
        self._rows += rows
        if self._rows == self._due:
            self._due += min(1 << (self._rows // 8).bit_length(), BLOCK)
            self._follow_cuts()

    def _follow_schema(self) -> None:
        self.schema = schema = self.engine.schema
        terms = self.terms
        for _ in schema.classes[len(terms.labels) :]:
            terms.add_class()
        for name in (*schema.names, *schema.unbinned):
            if name not in terms.columns and (name in schema.numeric or name in schema.unbinned):
                terms.add_attribute(name, name in schema.numeric)
        values = with_room(self._recent.values, 1, len(terms.columns) + 1, nan)
        self._recent = self._recent._replace(values=values)

    def _follow_cuts(self) -> None:
        engine, terms = self._buffer.engine, self.terms
        shape = len(self.schema.numeric), len(self.schema.classes)
        if self._rows < FIRST_GAP or shape != self._shape:
            self._shape = shape
            engine.refresh()
        old, self.version = self.version, engine.version
        bins = {name: own for name, own in self.version.bins.items() if name in self.schema.numeric}
        moved = old is not self.version and any(
            own.cuts != (old.bins[name].cuts if name in old.bins else ())
            for name, own in bins.items()
        )
        if moved or self._rows % RECOUNT_EVERY == 0:
            for name, own in bins.items():
                terms.set_bins(name, own, count_bins(engine.cells(name), own.cuts))
            if self._pairs:
                terms.set_pairs(bins)
            learning.recount(terms.tables, self._recent)
