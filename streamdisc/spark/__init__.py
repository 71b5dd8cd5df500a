"""Cuts from Spark data frames and streams, and applied to them. It needs the `spark` extra."""

from streamdisc.spark.expressions import columns, transform
from streamdisc.spark.sink import Sink
from streamdisc.spark.summaries import fit

__all__ = ["Sink", "columns", "fit", "transform"]
