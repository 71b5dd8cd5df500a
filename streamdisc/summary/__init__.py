"""What is remembered of the rows: the boundary store, the row sample, and forgetting."""

from streamdisc.summary.adaptive import AdaptiveSummary
from streamdisc.summary.fading import FadingSummary
from streamdisc.summary.forgetting import Forgetting, HalfLife, Window
from streamdisc.summary.summary import Summary
from streamdisc.summary.window import WindowedSummary

__all__ = ["AdaptiveSummary", "FadingSummary", "Summary", "WindowedSummary", "new_summary"]


def new_summary(forgetting: Forgetting, capacity: int, sample_size: int, seed: int) -> Summary:
    match forgetting:
        case None:
            return Summary(capacity, sample_size, seed)
        case HalfLife(n=n):
            return FadingSummary(n, capacity, sample_size, seed)
        case Window(n=n):
            return WindowedSummary(n, capacity, sample_size, seed)
    return AdaptiveSummary(capacity, sample_size, seed)
