"""Finds the verbs, imports only the one that is called, and shows errors without a traceback."""

import pkgutil
from importlib import metadata
from typing import Any

import click

from mirrorhead.cli import verbs
from mirrorhead.errors import MirrorheadError

OWN_VERBS = {module.name for module in pkgutil.iter_modules(verbs.__path__)}


def _added_verbs() -> metadata.EntryPoints:
    """The verbs that need ROS, which other packages register."""
    return metadata.entry_points(group="mirrorhead.verbs")


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(OWN_VERBS | _added_verbs().names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in OWN_VERBS:
            return pkgutil.resolve_name(f"{verbs.__name__}.{cmd_name}:command")
        return next((verb.load() for verb in _added_verbs().select(name=cmd_name)), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MirrorheadError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mirrorhead")
def main() -> None:
    """Head pose, gaze following and imitation for pan/tilt robot heads."""
