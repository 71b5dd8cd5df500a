"""What streamdisc raises when it refuses something. A refusal changes nothing."""


class InputError(ValueError):
    """A row, setting or file is refused. The message names the cause and is safe to show."""


class LimitError(InputError):
    """The input is well formed but past a stated limit."""


class UnknownVersionError(InputError, LookupError):
    """No retained version has this number, tag or time."""
