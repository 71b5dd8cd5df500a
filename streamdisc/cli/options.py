"""Options that commands share. Each group reaches the command as one argument."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import click

from streamdisc.cli.source import Source
from streamdisc.errors import InputError

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def _group(name: str, build: Callable[..., Any], *parameters: click.Parameter) -> Decorator:
    """Add `parameters` to a command, and pass it `build` of their values as its argument `name`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**values: Any) -> None:
            try:
                built = build(**{p.name: values.pop(p.name) for p in parameters if p.name})
            except InputError as error:
                raise click.UsageError(str(error)) from None
            command(**values, **{name: built})

        run.__dict__.setdefault("__click_params__", []).extend(reversed(parameters))
        return run

    return decorate


def _option(flags: str, help: str, **settings: Any) -> click.Option:
    return click.Option(flags.split(), help=help, show_default=True, **settings)


def _columns(flag: str, help: str) -> click.Option:
    return _option(flag, f"{help} Repeatable.", metavar="COLUMN", multiple=True)


def _encoding(name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(), name).encoding
    except LookupError:
        raise ValueError(f"unknown encoding {name!r}; try utf-8, cp1252 or utf-16") from None


def _delimiter(text: str) -> str:
    text = "\t" if text in ("tab", "\\t") else text
    if len(text) != 1 or not text.isascii() or text in '"\r\n':
        raise ValueError("give one ASCII character, or the word tab")
    return text


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise ValueError(f"{text!r} has no =")
    return name.strip(), value


def _parameter(text: str) -> tuple[str, Any]:
    name, value = _pair(text)
    for kind in (int, float):
        with suppress(ValueError):
            return name.replace("-", "_"), kind(value)
    if value.lower() != "none":
        raise ValueError(f"{value!r} is not a number or none")
    return name.replace("-", "_"), None


def _numbers(text: str) -> tuple[str, tuple[float, ...]]:
    name, values = _pair(text)
    return name, tuple(float(value) for value in values.split(",") if value.strip())


def _forgetting(text: str) -> Any:
    from streamdisc import HalfLife, Window

    kind, _, rows = text.lower().partition(":")
    if kind in ("none", "adaptive") and not rows:
        return None if kind == "none" else kind
    if kind in ("half-life", "window") and rows.isdecimal():
        return (Window if kind == "window" else HalfLife)(int(rows))
    raise InputError(f"--forgetting is none, adaptive, half-life:ROWS or window:ROWS, not {text!r}")


def _fitting(algorithm: str, param: tuple[tuple[str, Any], ...], **limits: Any) -> dict[str, Any]:
    from streamdisc.algorithms import resolve

    return _given(algorithm=resolve(algorithm, **dict(param)), **limits)


def _streaming(forgetting: str | None, **others: Any) -> dict[str, Any]:
    return _given(**others) | (
        {} if forgetting is None else {"forgetting": _forgetting(forgetting)}
    )


def _given(**values: Any) -> dict[str, Any]:
    """The settings that were given, checked now so that a bad one counts as a usage error."""
    from streamdisc.settings import Settings

    given = {name: value for name, value in values.items() if value is not None}
    Settings(**given)
    return given


_FILE = click.Argument(
    ["path"], metavar="FILE", type=click.Path(True, dir_okay=False, allow_dash=True)
)
_DIALECT = (
    _option("--missing", "Another word for no value. Repeatable.", metavar="WORD", multiple=True),
    _option("--decimal", "The decimal mark, if the file leaves doubt.", type=click.Choice(".,")),
    _option("--delimiter", "Between cells, if not , ; | or tab.", metavar="CHAR", type=_delimiter),
    _option("--encoding", "Such as cp1252, if it is misread.", metavar="NAME", type=_encoding),
)

any_file = _group("source", Source, _FILE, *_DIALECT)

labelled_file = _group(
    "source",
    Source,
    _FILE,
    _option("--target -t", "The column of classes.", metavar="COLUMN", required=True),
    _option("--weight", "The column of repeat counts.", metavar="COLUMN"),
    _columns("--numeric", "Read this column as numbers."),
    _columns("--nominal", "Read this column as categories, and do not bin it."),
    _columns("--ignore", "Leave this column out."),
    *_DIALECT,
)


def algorithm_options(default: str = "mdlp") -> Decorator:
    """Passes `fitting`: the algorithm and the limits on bins, as keywords."""
    return _group(
        "fitting",
        _fitting,
        _option("--algorithm -a", "See `streamdisc algorithms`.", metavar="NAME", default=default),
        _option(
            "--param -p",
            "A parameter of the algorithm, such as alpha=0.01. Repeatable.",
            metavar="NAME=VALUE",
            type=_parameter,
            multiple=True,
        ),
        _option("--max-bins", "At most this many bins for each attribute.", type=int),
        _option("--min-bins", "Fill up to this many bins with quantile cuts.", type=int),
        _option("--min-bin-share", "The least share of rows in a bin, such as 0.05.", type=float),
    )


def _by_column(flag: str, help: str) -> click.Option:
    return _option(flag, f"{help} Repeatable.", metavar="COLUMN=A,B", type=_numbers, multiple=True)


by_hand_options = _group(
    "by_hand",
    lambda **pairs: {setting: dict(values) for setting, values in pairs.items() if values},
    _by_column("--cuts", "Fix a column's cuts."),
    _by_column("--special", "Values to count apart from the bins, such as age=-999."),
)

stream_options = _group(
    "streaming",
    _streaming,
    _option(
        "--forgetting",
        "adaptive (the default), none, half-life:ROWS or window:ROWS.",
        metavar="KIND",
    ),
    _option("--capacity", "Cells for each attribute; exact up to this many values.", type=int),
    _option("--every", "Rerun the algorithm after every so many rows.", type=int),
    _option("--sample-size", "Rows kept for the joint algorithms.", type=int),
    _option("--seed", "Seeds the row sample.", type=int),
    _option("--keep-versions", "How many versions the history keeps.", type=int),
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

saved_argument = click.argument("saved", type=click.Path(exists=True, dir_okay=False))

version_option = click.option(
    "--version",
    "which",
    metavar="NUMBER|TAG",
    help="Which version of a saved discretizer; its current one by default.",
)

OUTPUT_PATH = click.Path(dir_okay=False, writable=True)

output_option = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, allow_dash=True),
    default="-",
    help="Where to write; standard output by default.",
)

kind_option = click.option(
    "--as",
    "kind",
    type=click.Choice(["index", "label", "representative", "one_hot", "woe"]),
    default="index",
    show_default=True,
    help="What stands for a bin.",
)
