"""What streamdisc raises when it refuses something. A refusal changes nothing."""

from numbers import Real


class InputError(ValueError):
    """A row, setting or file is refused. The message names the cause and is safe to show."""


class LimitError(InputError):
    """The input is well formed but past a stated limit."""


class UnknownVersionError(InputError, LookupError):
    """No retained version has this number, tag or time."""


def whole_number(name: str, value: object, least: int, most: int = 2**53) -> int:
    """`value` as an int, if it is a whole number in range. `1e6` is one; `True` is not."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0 or value < least:
        raise InputError(f"{name} must be a whole number, at least {least}; got {value!r}")
    if not value <= most:
        raise LimitError(f"{name} must be at most {most:,}; got {value!r}")
    return int(float(value))
