"""Aims a running head with the arrow keys of a terminal."""

import os
import re
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

import click
import numpy as np

from mirrorhead.arrays import Floats
from mirrorhead_nodes.hosting import Host
from mirrorhead_nodes.remote_head import RemoteHead

HELP = "Arrows aim the head, + and - change the step, Enter accepts, q gives up."
KEY = re.compile(rb"\x1b[\[O][0-9;]*[A-Z~]|.", re.DOTALL)
ARROWS = {b"A": (0, -1), b"B": (0, 1), b"C": (-1, 0), b"D": (1, 0)}
STEPS_DEG = (0.2, 1.0, 2.0, 5.0)
# A key that is held down must not send the goal far ahead of the head.
MAX_LEAD_DEG = 15.0


def jog(host: Host, remote: RemoteHead) -> Floats:
    """Return the measured joint angles at Enter."""
    limits = [(joint.min_deg + 0.1, joint.max_deg - 0.1) for joint in remote.head.joints[:2]]
    low, high = np.transpose(limits)
    wanted_deg, step = np.clip(np.degrees(remote.present_joints()), low, high), 2
    remote.go(np.radians(wanted_deg))
    with _single_keys() as terminal:
        click.echo(HELP, err=True)
        while True:
            pan, tilt = wanted_deg
            state = f"\rpan {pan:6.1f}, tilt {tilt:6.1f}, step {STEPS_DEG[step]:3g} degrees"
            click.echo(state, nl=False, err=True)
            host.spin_until(lambda: select.select([terminal], [], [], 0)[0])
            now_deg = np.degrees(remote.present_joints())
            for key in KEY.findall(os.read(terminal, 4096) or b"q"):
                if key in (b"\n", b"\r"):
                    click.echo(err=True)
                    return remote.go(np.radians(wanted_deg))
                if key in (b"q", b"\x1b", b"\x04"):
                    raise click.Abort
                step += (key in (b"+", b"=")) - (key == b"-")
                step = min(max(step, 0), len(STEPS_DEG) - 1)
                if len(key) > 1 and key[-1:] in ARROWS:
                    moved = wanted_deg + STEPS_DEG[step] * np.array(ARROWS[key[-1:]])
                    moved = moved.clip(now_deg - MAX_LEAD_DEG, now_deg + MAX_LEAD_DEG)
                    wanted_deg = moved.clip(low, high)
            remote.set_off(np.radians(wanted_deg))


@contextmanager
def _single_keys() -> Iterator[int]:
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)
    try:
        yield terminal
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
