"""Streams that drift in known ways."""

import numpy as np
import pandas as pd


def payments(rows=60_000, seed=0):
    """Half way, fraud moves to larger amounts. Later one attribute shifts and one goes missing."""
    random, at = np.random.default_rng(seed), np.arange(rows) / rows
    X = pd.DataFrame(
        {
            "amount": random.gamma(4, 60, rows).round(2),
            "account_age_days": random.gamma(2, 300, rows).round(),
            "distance_km": random.gamma(3, 12, rows).round(1),
            "device_score": random.beta(5, 3, rows).round(3),
            "hour": random.integers(24, size=rows),
            "items": random.poisson(3, rows) + 1,
            "merchant_risk": random.random(rows).round(3),
            "card_tenure_months": random.integers(120, size=rows),
            "logins_7d": random.poisson(6, rows),
            "session_seconds": random.gamma(3, 70, rows).round(),
        }
    )
    risky = np.where(at < 0.5, X.amount.between(130, 215), X.amount.between(255, 480))
    odds = -3.4 + 3.6 * risky + 1.1 * (X.account_age_days < 200) + 0.9 * (X.distance_km > 50)
    odds += 0.9 * (X.merchant_risk > 0.8) + 0.8 * (X.device_score < 0.5)
    y = np.where(random.random(rows) < 1 / (1 + np.exp(-odds)), "fraud", "genuine")
    X.loc[at > 0.75, "distance_km"] *= 1.6
    X.loc[(at > 0.9) & (random.random(rows) < 0.06), "device_score"] = np.nan
    return X, y


def boundary(at, rows=6000, names=("x", "noise"), classes=("low", "high"), seed=0):
    """Uniform attributes, of which the first decides the class."""
    X = pd.DataFrame(
        np.random.default_rng([seed, int(100 * at)]).random((rows, len(names))), columns=list(names)
    )
    return X, np.array(classes, object)[(X[names[0]] > at).astype(int)]
