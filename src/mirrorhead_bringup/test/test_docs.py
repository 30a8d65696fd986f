"""The manual's links lead somewhere, and its commands and their options exist."""

import re
import shlex
from pathlib import Path

import click
import pytest

from mirrorhead.cli.main import main

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_commands(page):
    text = page.read_text().replace("\\\n", " ")
    typed = r"^(?:\$ )?(?:\./run mirrorhead|mirrorhead|\./run(?= demo| live)) (.*)"
    for line in re.findall(typed, text, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        known = {o for p in command.params for o in (*p.opts, *p.secondary_opts)} | {"--help"}
        assert {word for word in words if re.fullmatch(r"--?[a-z][\w-]*", word)} <= known, line
        assert all((ROOT / word).exists() for word in words if word.startswith("config/")), line
