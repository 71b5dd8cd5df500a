"""Rows for the service's tests."""

import time

import numpy as np


def stepped(rows, boundary=0.5, seed=0):
    """Two uniform attributes. The class is whether the first is above `boundary`."""
    X = np.random.default_rng(seed).random((rows, 2))
    return X, (X[:, 0] > boundary).astype(int)


def publish_twice(client, stream):
    """Two versions with different cuts of the attribute "x"."""
    client.learn(stream, [{"x": 10}] * 10 + [{"x": 20}] * 10, [0] * 10 + [1] * 10)
    first = client.refresh(stream)
    client.learn(stream, [{"x": 30}] * 10, [2] * 10)
    second = client.refresh(stream)
    assert (first.cuts, second.cuts) == ({"x": (15,)}, {"x": (15, 25)})
    return first, second


def eventually(condition):
    """The first true result of `condition`."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result
