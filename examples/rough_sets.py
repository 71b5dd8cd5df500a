"""Compare the two rule classifiers under three kinds of cuts, then read one's rules."""

from itertools import product

from river import datasets, evaluate, metrics

from streamdisc.roughsets import DynamicReductClassifier, LEM2Classifier

stream = datasets.Phishing()
print(f"Test-then-train on river's Phishing set, {stream.n_samples:,} rows\n")
print(f"{'classifier':25}{'cuts':17}{'accuracy':>8}{'rules':>7}")
for classifier, algorithm in product(
    [LEM2Classifier, DynamicReductClassifier], ["mdlp", "md_heuristic", "dynamic_reducts"]
):
    model = classifier(algorithm)
    accuracy = evaluate.progressive_val_score(stream, model, metrics.Accuracy()).get()
    print(f"{classifier.__name__:25}{algorithm:17}{accuracy:8.1%}{len(model.refresh()):7}")

model = LEM2Classifier()
for x, y in stream:
    model.learn_one(x, "phishing" if y else "genuine")
print("\nThe strongest LEM2 rules:")
for rule in model.refresh()[:4]:
    print(rule.describe())
print(f"\nThe vote on the last row:\n{model.debug_one(x)}")
