"""`mirrorhead memory`"""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any

import click

from mirrorhead.attention.memory import FOLDERS, Memory, load_learned
from mirrorhead.errors import FileError
from mirrorhead.files.stored import storage_folder

_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def _one_memory(verb: Callable[..., None]) -> Callable[..., None]:
    @click.option("--head", metavar="NAME", help="The `name` in the head's file.")
    @click.option("--instructor", metavar="NAME")
    @wraps(verb)
    def chosen(head: str | None, instructor: str | None, **options: Any) -> None:
        if (head is None) == (instructor is None):
            raise click.UsageError("give either --head NAME or --instructor NAME")
        verb("instructor" if head is None else "head", head or instructor or "", **options)

    return chosen


@click.group()
def command() -> None:
    """List, freeze, reset or delete what was learned. A running head obeys within a second."""


@command.command("list")
def list_memories() -> None:
    """Show what is stored for each head and instructor."""
    memories = [memory for kind in FOLDERS for memory in Memory.every(kind)]
    click.echo(f"{'In' if memories else 'Nothing is stored in'} {storage_folder()}")
    for memory in memories:
        click.echo(f"{memory.kind} {memory.name}{' (frozen)' if memory.frozen else ''}")
        for path in memory.files:
            saved = datetime.fromtimestamp(path.stat().st_mtime)
            click.echo(f"  {path.name:<24} {saved:%Y-%m-%d %H:%M}  {_summary(path)}".rstrip())


@command.command()
@_one_memory
def freeze(kind: str, name: str) -> None:
    """Keep using what was learned, and learn no more."""
    memory = Memory(kind, FOLDERS[kind](name))
    # Freezing before the first session is of use, but a mistyped name must show.
    remark = "" if memory.files else ", of whom nothing is stored yet"
    memory.freeze()
    click.echo(f"Froze the {kind} {name}{remark}.")


@command.command()
@_one_memory
def unfreeze(kind: str, name: str) -> None:
    """Go on learning."""
    Memory.named(kind, name).unfreeze()
    click.echo(f"Unfroze the {kind} {name}.")


@command.command()
@_yes
@_one_memory
def reset(kind: str, name: str, yes: bool) -> None:
    """Forget what was learned, and start again from the defaults."""
    _confirmed(Memory.named(kind, name), yes).reset()
    click.echo(f"Reset the {kind} {name}.")


@command.command()
@_yes
@_one_memory
def delete(kind: str, name: str, yes: bool) -> None:
    """Forget what was learned, and the name too."""
    _confirmed(Memory.named(kind, name), yes).delete()
    click.echo(f"Deleted the {kind} {name}.")


def _confirmed(memory: Memory, yes: bool) -> Memory:
    if memory.files and not (yes or memory.frozen):
        click.confirm(f"Remove {', '.join(path.name for path in memory.files)}?", abort=True)
    return memory


def _summary(path: Path) -> str:
    try:
        return getattr(load_learned(path), "describe", str)()
    except FileError as error:
        return str(error).removeprefix(f"{path}: ")
