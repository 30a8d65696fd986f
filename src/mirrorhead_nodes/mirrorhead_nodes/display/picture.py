"""The whole of what the window shows."""

import heapq
from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from mirrorhead.arrays import Pixels
from mirrorhead.errors import MirrorheadError
from mirrorhead_nodes.display import pen
from mirrorhead_nodes.display.camera_view import camera_view
from mirrorhead_nodes.display.feed import Feed
from mirrorhead_nodes.display.keys import HELP, Keys
from mirrorhead_nodes.display.room_view import probabilities_of, room_view
from mirrorhead_nodes.messages.images import pixels_from_message

WIDTH, HEIGHT = 1064, 676
GAP = 8
VIEW_SIZE = (520, 390)
CHART_HEIGHT, CHART_TOP = 186, 438
MAX_BARS = 8


def picture(feed: Feed, keys: Keys, *, mirrored: bool) -> Pixels:
    canvas = pen.blank(WIDTH, HEIGHT, pen.BACKGROUND)
    goal = feed.fresh("goal")
    gestures = {**probabilities_of(goal), "none of these": goal.unknown} if goal else {}
    targets = probabilities_of(feed.fresh("intent"))
    for left, top, panel in (
        (GAP, 40, camera_view(feed, *VIEW_SIZE, mirrored=mirrored)),
        (536, 40, room_view(feed, *VIEW_SIZE, keys.wanted_target)),
        (GAP, CHART_TOP, _likelihood(feed, mirrored)),
        (202, CHART_TOP, _bars("Target", targets, "followed", feed.looks, pen.GAZE)),
        (633, CHART_TOP, _bars("Gesture", gestures, "seen", feed.gestures, pen.FACE)),
    ):
        canvas[top : top + panel.shape[0], left : left + panel.shape[1]] = panel
    end = pen.write(canvas, _headline(feed), GAP, 9, size=18, width=500)
    problems = "; ".join(feed.problems())
    pen.write(canvas, problems, WIDTH - GAP, 12, pen.ALERT, align=1, width=WIDTH - end - 40)
    pen.write(canvas, keys.message, GAP, 629, pen.GAZE, 16, width=WIDTH - 2 * GAP)
    x = GAP
    for key, meaning in HELP.items():
        x = pen.write(canvas, key, x, 654, pen.ROBOT, 13)
        x = pen.write(canvas, meaning, x + 5, 654, pen.DIM, 13) + 18
    return canvas


def _headline(feed: Feed) -> str:
    if attention := feed.fresh("attention"):
        return f"Mode {attention.mode}: {attention.state.replace('_', ' ')} {attention.target}"
    return "Watching, with no planner" if feed.fresh("faces") else "Waiting for Mirrorhead"


def _likelihood(feed: Feed, mirrored: bool) -> Pixels:
    """Yaw across and pitch down, each over 180 degrees, so that it moves as the face does."""
    side, message = CHART_HEIGHT, feed.fresh("pose_likelihood")
    try:
        grey = pixels_from_message(message) if message else pen.blank(1, 1, (0, 0, 0))
    except MirrorheadError:
        grey = pen.blank(1, 1, (0, 0, 0))
    panel = cv2.applyColorMap(cv2.resize(grey, (side, side)), cv2.COLORMAP_INFERNO)
    panel = cv2.flip(panel, 1) if mirrored else panel
    for axis in ([(0, side / 2), (side, side / 2)], [(side / 2, 26), (side / 2, side - 22)]):
        pen.line(panel, axis, pen.FAINT)
    pen.write(panel, "Pose likelihood", GAP, 5)
    pen.write(panel, "yaw and pitch, ±90°", side / 2, side - 20, pen.DIM, 12, align=0.5)
    return panel


def _bars(
    title: str, chances: Mapping[str, float], verb: str, recent: Iterable[str], colour: pen.Colour
) -> Pixels:
    """The likeliest few, in a steady order."""
    panel = pen.blank(423, CHART_HEIGHT)
    pen.write(panel, title, GAP, 5)
    if history := ", ".join(recent):
        pen.write(panel, f"last {verb}: {history}", 415, 7, pen.DIM, 12, align=1, width=330)
    likeliest = set(heapq.nlargest(MAX_BARS, chances, key=chances.__getitem__))
    for row, name in enumerate(name for name in chances if name in likeliest):
        y, chance = 29 + 19 * row, float(np.clip(np.nan_to_num(chances[name]), 0, 1))
        pen.write(panel, name, 128, y, size=13, align=1, width=120)
        panel[y + 2 : y + 14, 136:366] = pen.FAINT
        panel[y + 2 : y + 14, 136 : 136 + round(230 * chance)] = colour
        pen.write(panel, f"{chance:.0%}", 415, y, pen.DIM, 13, align=1)
    return panel
