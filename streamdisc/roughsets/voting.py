"""Classifying a row by a set of rules."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import xor
from typing import Any, overload

from streamdisc.frames import read_number
from streamdisc.labels import is_missing
from streamdisc.roughsets.rules import Attribute, Rule
from streamdisc.types import Label

_REMEMBERED = 100_000
"""How many class shares are kept for reuse."""


class RuleSet(Sequence[Rule]):
    """Rules, strongest first, and their vote.

    Each rule that matches a row votes with the class counts that it matched in training, so
    conflicts go to the stronger side. If none matches, the rules that fail the fewest conditions
    vote, each scaled by the share of its conditions that hold. If there are no rules, `prior` does.
    A missing value counts as the attribute's median or most common value.
    """

    def __init__(
        self,
        rules: Iterable[Rule] = (),
        attributes: Iterable[Attribute] = (),
        prior: Mapping[Label, float] | None = None,
    ) -> None:
        self._rules = sorted(rules, key=lambda rule: -rule.support)
        self._prior = dict(prior or {})
        self._shares: dict[tuple[int, int], dict[Label, float]] = {}
        # A set of rules is the bits of an integer.
        self._all = (1 << len(self._rules)) - 1
        self._lookups = _lookups(self._rules, attributes)

    def predict_proba_one(self, x: Mapping[Any, Any]) -> dict[Label, float]:
        """Each class's share of the vote."""
        voters, missed = key = self._voters(x)
        if (shares := self._shares.get(key)) is None:
            votes = dict.fromkeys(self._prior, 0.0) if voters else self._prior
            for rule in self._members(voters):
                scale = 1 - missed / (len(rule.conditions) + 1)
                for label, weight in rule.counts.items():
                    votes[label] += scale * weight
            if len(self._shares) * len(votes) > _REMEMBERED:
                self._shares.clear()
            total = sum(votes.values())
            shares = self._shares[key] = {label: vote / total for label, vote in votes.items()}
        return shares.copy()

    def predict_one(self, x: Mapping[Any, Any]) -> Label | None:
        """The class with most of the vote, or None if there is no class."""
        shares = self.predict_proba_one(x)
        return max(shares, key=shares.__getitem__, default=None)

    def debug_one(self, x: Mapping[Any, Any]) -> str:
        """The rules behind a prediction, and their vote."""
        voters, missed = self._voters(x)
        lines = [rule.describe() for rule in self._members(voters)]
        if not voters:
            lines = ["There are no rules, so the class shares decide."]
        elif missed:
            lines.insert(0, f"No rule matches. These fail only {missed} of their conditions:")
        lines += [
            f"{name} is missing, and counts as its {'most common value' if cuts is None else 'median'}."
            for name, cuts, _, _, special in self._lookups
            if is_missing(x.get(name)) or x[name] in special
        ]
        shares = sorted(self.predict_proba_one(x).items(), key=lambda item: -item[1])
        return "\n".join(lines + [f"P({label}) = {share:.1%}" for label, share in shares if share])

    def _voters(self, x: Mapping[Any, Any]) -> tuple[int, int]:
        """The rules that fail the fewest conditions, and how many that is."""
        failures, failed = [], 0
        for name, cuts, failing, if_missing, special in self._lookups:
            value = x.get(name)
            if cuts is None:
                rules = if_missing if is_missing(value) else failing.get(value, failing[None])
            else:
                if type(value) is not float:
                    value = read_number(name, value)
                known = value == value and value not in special
                rules = failing[bisect_left(cuts, value)] if known else if_missing
            failures.append(rules)
            failed |= rules
        if failed != self._all or not failed:
            return self._all ^ failed, 0
        # Count in unary: `failures` loses each rule's first failure, until some rule has none.
        missed = 0
        while failed == self._all:
            missed, seen, failed = missed + 1, 0, 0
            for i, rules in enumerate(failures):
                failures[i] = rules & seen
                failed |= failures[i]
                seen |= rules
        return self._all ^ failed, missed

    def _members(self, rules: int) -> Iterator[Rule]:
        while rules:
            lowest = rules & -rules
            yield self._rules[lowest.bit_length() - 1]
            rules ^= lowest

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        return self._rules[index]

    def __len__(self) -> int:
        return len(self._rules)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_shares": {}}

    def __repr__(self) -> str:
        return f"<RuleSet of {len(self)} rules>"

    def __str__(self) -> str:
        return "\n".join(rule.describe() for rule in self._rules)


def _lookups(rules: Sequence[Rule], attributes: Iterable[Attribute]) -> list[tuple[Any, ...]]:
    """For each attribute that the rules use, the rules that fail at each of its codes."""
    conditions: dict[Any, list[Any]] = {}
    for i, rule in enumerate(rules):
        for condition in rule.conditions:
            conditions.setdefault(condition.attribute, []).append((1 << i, condition))
    lookups = []
    for name, cuts, values, typical, special in attributes:
        if name not in conditions:
            continue
        users = sum(bit for bit, _ in conditions[name])
        failing: Any
        if cuts is None:
            failing = {None: users}  # for any value that no rule names
            for bit, condition in conditions[name]:
                failing[condition.equals] = failing.get(condition.equals, users) ^ bit
            if_missing = failing.get(values[typical], users)
        else:
            flips = [users] + [0] * len(cuts)
            for bit, (_, above, up_to, _) in conditions[name]:
                flips[0 if above is None else bisect_left(cuts, above) + 1] ^= bit
                if up_to is not None:
                    flips[bisect_left(cuts, up_to) + 1] ^= bit
            failing = list(accumulate(flips, xor))
            if_missing = failing[typical]
        lookups.append((name, cuts, failing, if_missing, special))
    return lookups
