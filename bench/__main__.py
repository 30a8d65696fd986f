"""`./run bench NAME`: runs every part of one benchmark and prints the results."""

import importlib
import json
import math
import os
import pkgutil
import tempfile
from dataclasses import asdict
from pathlib import Path

import click
import domain_coordinator

from bench.results import Result
from mirrorhead.errors import MirrorheadError
from mirrorhead.files.atomic import write_text

HERE = Path(__file__).parent
NAMES = [module.name for module in pkgutil.iter_modules([str(HERE)]) if module.ispkg]


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@click.option("--json", "json_path", type=Path, help="Also write the results to this file.")
@click.option("--full", is_flag=True, help="Run the larger samples.")
@click.option("--only", multiple=True, help="Run only this part; may be repeated.")
def main(name: str, json_path: Path | None, full: bool, only: tuple[str, ...]) -> None:
    """Measure Mirrorhead against its targets, with the peers run beside it."""
    # Parts are the public modules; helpers and peers' scripts start with an underscore.
    parts = [m.name for m in pkgutil.iter_modules([str(HERE / name)]) if m.name[0] != "_"]
    if unknown := set(only) - set(parts):
        raise click.BadParameter(f"{name} has {', '.join(parts)}, not {', '.join(unknown)}")
    results = []
    with tempfile.TemporaryDirectory() as home, domain_coordinator.domain_id() as domain:
        os.environ.update(MIRRORHEAD_HOME=home, ROS_DOMAIN_ID=str(domain))
        for part in only or parts:
            click.secho(f"{name}: {part}", bold=True)
            try:
                for result in importlib.import_module(f"bench.{name}.{part}").measure(full):
                    click.echo(_describe(result))
                    results.append(result)
            except MirrorheadError as error:
                raise click.ClickException(str(error)) from error
    if json_path:
        rows = [
            asdict(r) | {"value": float(r.value) if math.isfinite(r.value) else None}
            for r in results
        ]
        write_text(json_path, json.dumps(rows, indent=1) + "\n")


def _describe(result: Result) -> str:
    verdict = f"{result.target:>12}  {'met' if result.met else 'MISSED'}" if result.target else ""
    return f"  {result.name:<76} {result.value:>10.4g}  {verdict}".rstrip()


main(prog_name="./run bench")
