"""`./run` on machines where the set-up cannot succeed."""

import os
import shutil
import subprocess

import pytest


@pytest.fixture
def run_with(tmp_path, config):
    checkout, tools = tmp_path / "a checkout", tmp_path / "tools"
    shutil.copytree(config.parent / "environment", checkout / "environment")
    shutil.copy(config.parent / "run", checkout)
    tools.mkdir()

    def run(**scripts):
        for name, body in scripts.items():
            (tools / name).write_text(f"#!/bin/sh\n{body}\n")
            (tools / name).chmod(0o755)
        path = f"{tools}{os.pathsep}{os.defpath}"
        environment = {"PATH": path, "XDG_CACHE_HOME": str(tmp_path / "cache")}
        result = subprocess.run(
            [checkout / "run", "true"], env=environment, capture_output=True, text=True
        )
        assert result.returncode != 0
        return result.stderr

    return run


def test_another_system_is_told_what_to_use(run_with):
    assert "this is Darwin arm64" in run_with(uname="echo Darwin arm64")


def test_a_full_disk_is_noticed_before_any_download(run_with):
    assert "has 2 GB free" in run_with(df="echo Avail; echo 2G")


def test_a_failed_download_says_what_to_do_and_is_tried_again(run_with):
    for _ in range(2):
        errors = run_with(df="echo 99G", micromamba="echo no route >&2; exit 1")
        assert "no route" in errors and "run the same command again" in errors
