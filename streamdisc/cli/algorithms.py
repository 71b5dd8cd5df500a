from dataclasses import fields

import click


@click.command()
def algorithms() -> None:
    """List the algorithms, with their parameters and defaults."""
    from streamdisc.algorithms import ALGORITHMS

    for name, kind in ALGORITHMS.items():
        parameters = " ".join(f"{field.name}={field.default}" for field in fields(kind))
        click.echo(f"{name} {parameters}".rstrip())
        click.echo(f"    {kind.__doc__.splitlines()[0] if kind.__doc__ else ''}")
