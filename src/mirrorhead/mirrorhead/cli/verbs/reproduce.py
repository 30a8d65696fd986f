"""`mirrorhead reproduce`: each module in ``cli/papers`` is one of its commands."""

import pkgutil

import click

from mirrorhead.cli import papers


@click.group()
def command() -> None:
    """Run a paper's experiments, and set its published results beside ours."""


for paper in pkgutil.iter_modules(papers.__path__):
    if not paper.name.startswith("_"):
        command.add_command(
            pkgutil.resolve_name(f"{papers.__name__}.{paper.name}:command"), paper.name
        )
