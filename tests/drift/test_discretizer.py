"""Monitoring as a user of the discretizer meets it."""

import pytest

import streamdisc as sd
from tests.drift.streams import CHANGE, boundary_stream, gaussian_stream, steps


@pytest.mark.parametrize("forgetting", [None, "adaptive", sd.HalfLife(2000), sd.Window(2000)])
@pytest.mark.parametrize("pinned", [False, True])
def test_one_alert_under_any_forgetting(forgetting, pinned):
    values, labels = boundary_stream(steps(0.3, 0.7))
    d, told = sd.Discretizer(forgetting=forgetting), []
    d.on_alert(told.append)
    d.learn_many(values.T[:CHANGE], labels[:CHANGE])
    if pinned:
        d.engine.pin()
    d.learn_many(values.T[CHANGE:], labels[CHANGE:])
    assert [(alert.attribute, alert.kind) for alert in d.alerts] == [(0, "boundary")]
    assert told == list(d.alerts)


def test_cuts_added_as_rows_accumulate_are_not_drift():
    values, labels = gaussian_stream(200_000)
    d = sd.Discretizer()
    d.learn_many(values.T, labels)
    assert len(d.version.cuts[0]) > len(d.versions[0].cuts[0])
    assert not d.alerts
