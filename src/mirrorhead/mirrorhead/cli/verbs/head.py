"""`mirrorhead head`: check a head, emulate one, or talk to a running one."""

import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import click


@click.group("head")
def command() -> None:
    """Check, emulate, home, stop or aim a head."""


@dataclass(frozen=True)
class _Terminal:
    may_move: bool
    may_home: bool

    def tell(self, text: str) -> None:
        click.echo(text)

    def allows(self, question: str, *, homing: bool = False) -> bool:
        given = self.may_home if homing else self.may_move
        return given or (sys.stdin.isatty() and click.confirm(question))

    def saw(self, question: str) -> bool | None:
        return click.confirm(question, default=None) if sys.stdin.isatty() else None


@command.command()
@click.argument("head_file", type=Path)
@click.option("--yes", is_flag=True, help="Make the small moves without asking.")
@click.option("--home", is_flag=True, help="Home the head without asking, if it needs it.")
def check(head_file: Path, yes: bool, home: bool) -> None:
    """Test a head's file, port, link and directions.

    Nothing moves without your consent. The head's driver must not be running.
    """
    from mirrorhead.heads.backend import BackendContext
    from mirrorhead.heads.checkup import check_head

    _end_as_on_ctrl_c()
    check_head(BackendContext(head_file), _Terminal(yes, home))


@command.command()
@click.argument("head_file", type=Path)
@click.option("--homed", is_flag=True, help="Start a Biclops already homed.")
def emulate(head_file: Path, homed: bool) -> None:
    """Run an emulator of a Biclops or Dynamixel head.

    It answers on a pseudo-terminal, and prints the path of a copy of HEAD_FILE that leads to it.
    """
    from mirrorhead.heads.emulators.stand_in import StandIn
    from mirrorhead.heads.emulators.terminal import Terminal

    _end_as_on_ctrl_c()
    with tempfile.TemporaryDirectory(prefix="mirrorhead-") as folder, suppress(KeyboardInterrupt):
        stand_in = StandIn(head_file, Path(folder))
        if homed:
            stand_in.home()
        with Terminal(stand_in.line, stand_in.port) as terminal:
            click.echo(stand_in.head_file)
            click.echo("Use that file as the head. Ctrl-C ends the emulator.", err=True)
            while True:
                time.sleep(0.1)
                if sys.stderr.isatty():
                    with terminal.lock:
                        angles = stand_in.true_angles_deg(terminal.now_s())
                    pairs = zip(stand_in.head.joints, angles, strict=True)
                    line = "  ".join(f"{joint.name} {angle:7.1f}" for joint, angle in pairs)
                    click.echo(f"\r{line} ", nl=False, err=True)


def _end_as_on_ctrl_c() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


for _added in metadata.entry_points(group="mirrorhead.head_verbs"):
    for _verb in _added.load():
        command.add_command(_verb)
