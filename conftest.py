"""Fixtures for every package's tests, which never touch the user's graph or stored data."""

import os
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_graph():
    domain_coordinator = pytest.importorskip("domain_coordinator")
    with domain_coordinator.domain_id() as domain:
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        os.environ["GZ_PARTITION"] = uuid.uuid4().hex
        yield


@pytest.fixture(autouse=True)
def private_storage(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MIRRORHEAD_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def data():
    """The folder of real photos, videos, trajectories and maps."""
    folder = Path(os.environ.get("MIRRORHEAD_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the test data: set MIRRORHEAD_DATA (see docs/contributing.md)")
    return folder.resolve()


@pytest.fixture(scope="session")
def config():
    return ROOT / "config"


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def host():
    """Real nodes over real DDS, spun by the test itself."""
    from mirrorhead_nodes.hosting import Host

    with Host() as running:
        yield running
