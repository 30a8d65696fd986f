import pytest

from mirrorhead.heads.emulators.rig import Rig
from mirrorhead.heads.emulators.stand_in import StandIn


@pytest.fixture
def edit():
    def replace_in(path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    return replace_in


@pytest.fixture
def stand_in(config, tmp_path):
    def make(kind, **options):
        return StandIn(config / "heads" / f"{kind}.yaml", tmp_path, **options)

    return make


@pytest.fixture(params=["biclops", "dynamixel"])
def rig(request, stand_in):
    """Each serial head, homed, on virtual time."""
    homed = Rig(stand_in(request.param))
    assert homed.home() == ""
    return homed
