import threading

import grpc
import pytest

from streamdisc.v1.learn_pb2 import LearnRequest
from tests.clients.driver import Refused
from tests.clients.scenario import publish

LARGE = 150_000
"""Rows that take several requests."""


def test_a_batch_arrives_as_it_was_given(driver, relay, admin, stream):
    assert driver("learn", stream, 100) == "100 false"
    bins = admin.refresh(stream).bins["x"]
    assert admin.version(stream).classes == ("1", 1)
    assert (bins.cuts, bins.counts.tolist()) == ((49.5,), [[100, 0], [0, 100]])
    parity = LearnRequest.FromString(relay.requests["Learn"][0]).rows.columns[1]
    assert ([level.text for level in parity.levels], parity.codes) == (["odd"], [-1, 0] * 50)


def test_rows_count_once_although_replies_are_lost(driver, relay, stream):
    def lose_every_other(method, context):
        if len(relay.requests[method]) % 2:
            context.abort(grpc.StatusCode.UNAVAILABLE, "the reply was lost")

    relay.before_reply = lose_every_other
    assert driver("learn", stream, LARGE).split()[0] == str(LARGE)
    sent = relay.requests["Learn"]
    assert len(sent) > 2
    assert sent[::2] == sent[1::2]


def test_a_repeat_under_the_same_id_finishes_a_half_sent_batch(driver, relay, stream):
    relay.before_reply = lambda _, context: context.abort(grpc.StatusCode.INTERNAL, "broken")
    with pytest.raises(Refused, match="INTERNAL"):
        driver("learn", stream, LARGE, "batch-17")
    assert len(relay.requests["Learn"]) == 1

    relay.before_reply = lambda *_: None
    assert driver("learn", stream, LARGE, "batch-17") == f"{LARGE} false"
    assert driver("learn", stream, LARGE, "batch-17") == f"{LARGE} true"
    with pytest.raises(Refused, match="ALREADYEXISTS"):
        driver("learn", stream, 10, "batch-17")
    with pytest.raises(Refused, match="request id has"):
        driver("learn", stream, LARGE, "x" * 128)


def test_one_version_bins_every_part(driver, relay, admin, stream):
    def publish_another(*_):
        publish(admin, stream, 89.5)

    first = publish(admin, stream, 49.5).number
    admin.tag(stream, "first")
    relay.before_reply = publish_another
    assert driver("discretize", stream, LARGE) == f"{first} {LARGE // 2} {LARGE}"
    assert len(relay.requests["Discretize"]) > 1
    assert driver("discretize", stream, 100) == f"{admin.version(stream).number} 10 100"
    assert driver("discretize", stream, 100, "first") == f"{first} 50 100"


def test_a_stream_with_no_cuts_bins_any_number_of_rows(driver, stream):
    assert driver("discretize", stream, 0) == "0 0 0"
    assert driver("discretize", stream, LARGE) == f"0 0 {LARGE}"


def test_a_silent_server_meets_the_deadline(driver, relay, stream):
    released = threading.Event()
    relay.before_reply = lambda *_: released.wait(60)
    driver("connect", relay.address, 300)
    with pytest.raises(Refused, match="DEADLINEEXCEEDED"):
        driver("discretize", stream, 1)
    released.set()
