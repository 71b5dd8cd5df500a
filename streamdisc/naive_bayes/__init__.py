"""A naive Bayes classifier whose counts follow the cuts."""

from streamdisc.naive_bayes.classifier import NaiveBayes

__all__ = ["NaiveBayes"]
