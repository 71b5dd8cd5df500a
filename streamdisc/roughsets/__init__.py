"""Rough sets: approximations, reducts and readable rules."""

from streamdisc.roughsets.classifiers import DynamicReductClassifier, LEM2Classifier
from streamdisc.roughsets.reducts import DynamicReduct
from streamdisc.roughsets.rules import Condition, Rule
from streamdisc.roughsets.table import DecisionTable
from streamdisc.roughsets.voting import RuleSet

__all__ = [
    "Condition",
    "DecisionTable",
    "DynamicReduct",
    "DynamicReductClassifier",
    "LEM2Classifier",
    "Rule",
    "RuleSet",
]
