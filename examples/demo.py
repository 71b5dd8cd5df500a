"""A tour: a server on loopback, a river pipeline, and a report on a stream that drifts."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import islice

import numpy as np
from river import datasets, evaluate, metrics, naive_bayes

import streamdisc as sd
from streamdisc_client import Client


@contextmanager
def server():
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "streamdisc_server", "--data", data]
        with subprocess.Popen(
            [*command, "--listen", "127.0.0.1:0"], stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield process.stdout.readline().split("grpc=")[1].strip()
            finally:
                process.terminate()


def over_grpc(address):
    print(f"1. river's image segments stream into a server at {address}.")
    print("   The first run compiles the kernels, which takes about a minute.\n")
    rows = iter(datasets.ImageSegments())
    with Client(address, timeout=300) as client:
        client.create_stream("segments")
        shown = 0
        while batch := list(islice(rows, 100)):
            X, y = zip(*batch, strict=True)
            client.learn("segments", X, y)
            for version in client.versions("segments")[shown:]:
                cuts = sum(map(len, version.cuts.values()))
                print(
                    f"   version {version.number:2} after {version.examples:5,} rows: {cuts} cuts"
                )
                shown += 1
        cuts = client.refresh("segments").cuts["hue-mean"]
        hues = [row["hue-mean"] for row in X[:4]]
        result = client.discretize("segments", [{"hue-mean": hue} for hue in hues])
    print(f"\n   hue-mean is cut at {', '.join(f'{cut:.3g}' for cut in cuts)}.")
    print(f"   Version {result.version} puts {hues} in bins {result.bins.ravel().tolist()}.\n")


def in_river():
    print("2. Test-then-train accuracy on the same rows.\n")
    for name, model in {
        "GaussianNB": naive_bayes.GaussianNB(),
        "sd.Discretizer() | CategoricalNB": sd.Discretizer() | naive_bayes.CategoricalNB(),
        "sd.NaiveBayes": sd.NaiveBayes(),
    }.items():
        score = evaluate.progressive_val_score(datasets.ImageSegments(), model, metrics.Accuracy())
        print(f"   {score.get():.1%}  {name}")


def with_drift(path):
    print("\n3. Made-up payments, in which fraud moves to smaller amounts after 30,000 rows.\n")
    rng, discretizer = np.random.default_rng(0), sd.Discretizer()
    discretizer.on_alert(lambda alert: print(f"   row {alert.examples:,}: {alert.message}"))
    for limit in [700] * 30 + [400] * 20:
        amounts, hours = rng.uniform(0, 1000, 1000).round(2), rng.integers(24, size=1000)
        risk = np.where(amounts > limit, 0.7, 0.05) + 0.2 * (hours < 6)
        rows = [{"amount": a, "hour": h} for a, h in zip(amounts, hours, strict=True)]
        discretizer.learn_many(rows, np.where(rng.random(1000) < risk, "fraud", "fine"))
    discretizer.report("Payments").save(path)
    print(f"\n{discretizer.recount()}\n\nOpen {path} to see the cuts move.")


if __name__ == "__main__":
    with server() as address:
        over_grpc(address)
    in_river()
    with_drift("demo-report.html")
