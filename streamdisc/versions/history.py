"""The versions that are retained, by number, time and tag."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from operator import attrgetter
from types import MappingProxyType
from typing import Any

from sortedcontainers import SortedKeyList

from streamdisc.errors import InputError, LimitError, UnknownVersionError
from streamdisc.versions.version import Version

MAX_TAGS = 10_000
MAX_TAG_LENGTH = 256


class History(Sequence[Version]):
    """Published versions, oldest first.

    The newest `keep` stay, and beside them the pinned, the baseline and the tagged ones.
    Look-ups take logarithmic time.
    """

    def __init__(self, keep: int, versions: Iterable[Version] = ()) -> None:
        self.keep = keep
        self._pinned: int | None = None
        self.baseline: int | None = None
        self._by_number = {version.number: version for version in versions}
        self._by_time = SortedKeyList(self._by_number.values(), key=attrgetter("time", "number"))
        self._tags: dict[str, int] = {}
        self.latest: Version | None = self._by_time[-1] if self._by_time else None
        self.active = self.latest
        """The pinned version, or else the latest."""

    def __len__(self) -> int:
        return len(self._by_time)

    def __getitem__(self, position: Any) -> Any:
        return self._by_time[position]

    def __iter__(self) -> Any:
        return iter(list(self._by_time))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self)} versions, up to number {self.latest.number if self.latest else 0}>"

    @property
    def pinned(self) -> int | None:
        return self._pinned

    @pinned.setter
    def pinned(self, number: int | None) -> None:
        self.active = self.latest if number is None else self.get(number)
        self._pinned = number

    @property
    def tags(self) -> Mapping[str, int]:
        return MappingProxyType(self._tags)

    def add(self, version: Version) -> None:
        """Append a version, whose time must not be before the latest's, and apply retention."""
        self._by_number[version.number] = version
        self._by_time.add(version)
        self.latest = version
        if self._pinned is None:
            self.active = version
        held = {self.pinned, self.baseline, *self._tags.values()}
        for old in self._by_time[: -self.keep]:
            if old.number not in held:
                self._by_time.remove(self._by_number.pop(old.number))

    def get(self, version: int | str | Version) -> Version:
        """The version with this number or tag."""
        if isinstance(version, str):
            if version not in self._tags:
                raise UnknownVersionError(f"no version is tagged {version!r:.80}")
            return self._by_number[self._tags[version]]
        number = version.number if isinstance(version, Version) else version
        if not isinstance(number, Integral) or number not in self._by_number:
            gone = isinstance(number, Integral) and self.latest and 0 < number < self.latest.number
            raise UnknownVersionError(
                f"version {number} is no longer retained (keep_versions={self.keep})"
                if gone
                else f"version {number!r} has not been published"
            )
        return self._by_number[number]

    def at(self, time: Any) -> Version:
        """The version that was the latest at `time`: a datetime, or seconds since the epoch."""
        seconds = time.timestamp() if hasattr(time, "timestamp") else float(time)
        after = self._by_time.bisect_key_right((seconds, float("inf")))
        if after == 0 or seconds != seconds:
            raise UnknownVersionError(f"no retained version is as old as {time}")
        version: Version = self._by_time[after - 1]
        if (
            after < len(self)
            and version.time < seconds
            and version.number + 1 not in self._by_number
        ):
            raise UnknownVersionError(f"the versions around {time} are no longer retained")
        return version

    def tag(self, name: str, version: int | str | Version | None = None) -> None:
        """Name a version, by default the latest. A tag that is in use moves."""
        if not isinstance(name, str) or not name.strip() or name.isdecimal():
            raise InputError(f"a tag must be text that is not a number; got {name!r:.80}")
        if len(name) > MAX_TAG_LENGTH:
            raise LimitError(f"a tag may have at most {MAX_TAG_LENGTH} characters")
        if name not in self._tags and len(self._tags) >= MAX_TAGS:
            raise LimitError(f"there may be at most {MAX_TAGS:,} tags")
        self._tags[name] = self.get(version if version is not None else self.latest or 0).number

    def untag(self, name: str) -> None:
        self.get(name)
        del self._tags[name]
