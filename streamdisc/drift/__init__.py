"""Measures of drift, and alerts that say what kind of change it was."""

from streamdisc.drift.alerts import Alert, Kind
from streamdisc.drift.monitor import Monitor

__all__ = ["Alert", "Kind", "Monitor"]
