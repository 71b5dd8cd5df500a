"""Steps that the scenarios share."""

import time


def publish(admin, stream, cut):
    """Publish a version in which x has this one cut."""
    admin.update_stream(stream, cuts={"x": [cut]})
    admin.learn(stream, [{"x": 0.0}], ["1"])
    return admin.refresh(stream)


def eventually(read, expected):
    deadline = time.monotonic() + 30
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert found == expected
