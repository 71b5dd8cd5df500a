"""Seeded streams, and running a model over them."""

import numpy as np


def rows_of(X, y):
    return [(dict(enumerate(x)), label) for x, label in zip(X.tolist(), y.tolist(), strict=True)]


def labelled(rule, rows, attributes=2, seed=0):
    """Uniform values from 0 to 1, labelled by `rule` of the columns."""
    X = np.random.default_rng(seed).random((rows, attributes))
    return rows_of(X, rule(*X.T))


def hits(model, rows):
    """Whether each row was predicted rightly, just before it was learned."""
    right = []
    for x, y in rows:
        right.append(model.predict_one(x) == y)
        model.learn_one(x, y)
    return np.array(right)


def untidy(rows, seed=0):
    """Rows with missing values, text, weights, missing labels, and late attributes and classes."""
    rng = np.random.default_rng(seed)
    for i in range(rows):
        y = int(rng.integers(2 if i < rows // 2 else 3))
        x = {"a": rng.normal(y), "b": rng.normal(-y), "colour": "rgb"[(y + rng.integers(2)) % 3]}
        if i > rows // 3:
            x |= {"late": rng.normal(2 * y), "id": f"user{rng.integers(3 * rows)}"}
        x = {name: None if rng.random() < 0.1 else value for name, value in x.items()}
        yield x, None if rng.random() < 0.05 else f"class{y}", float(rng.choice([0, 0.5, 1, 1, 3]))
