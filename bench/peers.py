"""Peers run in virtual environments of their own, so their pins never touch the product's."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import platformdirs


def run_peer(requirements: list[str], script: Path, *arguments: object) -> Any:
    """Run ``script`` with ``requirements`` installed, and return its last line, which is JSON."""
    key = hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:12]
    folder = platformdirs.user_cache_path("mirrorhead") / "peers" / key
    python = folder / "bin" / "python"
    environment = {
        k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "LD_LIBRARY_PATH")
    }
    if not (python.exists() and (folder / "done").exists()):
        print(f"Installing {', '.join(requirements)}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", *requirements]
        subprocess.run(install, check=True, env=environment)
        (folder / "done").touch()
    command = [str(python), "-P", str(script), *map(str, arguments)]
    peer = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=environment)
    return json.loads(peer.stdout.splitlines()[-1])
