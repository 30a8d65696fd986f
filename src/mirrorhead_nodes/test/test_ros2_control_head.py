import pytest
from mirrorhead_msgs.msg import HeadStatus

from mirrorhead.errors import FileError
from mirrorhead.heads.description import HeadDescription
from mirrorhead_nodes.emulated_neck import EmulatedNeck
from mirrorhead_nodes.head_contract import HeadProbe, check_contract
from mirrorhead_nodes.head_driver import HeadDriver

FORWARD = {"interface: trajectory": "interface: forward"}
FLIPPED = {"{name: head_tilt_joint,": "{name: head_tilt_joint, sign: -1,"}
RENAMED = {
    "{name: head_pan_joint,": "{name: pan,",
    "{name: head_tilt_joint,": "{name: tilt, sign: -1,",
    "  joints:": "  pan_joint: head_pan_joint\n  tilt_joint: head_tilt_joint\n  joints:",
}


@pytest.fixture
def start(host, config, tmp_path):
    def driver_with(changes, neck=EmulatedNeck):
        text = (config / "heads" / "ros2_control.yaml").read_text()
        for old, new in changes.items():
            text = text.replace(old, new)
        (path := tmp_path / "head.yaml").write_text(text)
        host.add(HeadDriver, {"head": str(path)})
        return host.add(neck), HeadDescription.load(path)

    return driver_with


@pytest.mark.parametrize("changes", [{}, FORWARD], ids=["trajectory", "forward"])
def test_it_keeps_the_contract_and_leaves_joint_states_to_the_robot(host, start, changes):
    neck, head = start(changes)
    check_contract(host, head)
    assert neck.rejected == 0
    assert host.client.count_publishers("/joint_states") == 1


def test_a_reversed_joint_is_published_under_another_name(host, start):
    neck, head = start(RENAMED)
    probe = HeadProbe(host, head)
    probe.target = (0.2, 0.2)
    probe.wait("arrived", lambda: probe.is_at(probe.target))
    assert neck.positions == pytest.approx([0.2, -0.2], abs=0.01)


def test_a_reversed_joint_under_the_robots_own_name_is_refused(start):
    with pytest.raises(FileError, match="pan_joint"):
        start(FLIPPED)


class NeckAndSaggingArm(EmulatedNeck):
    joints = (*EmulatedNeck.joints, "arm")

    def __init__(self, **options):
        super().__init__(**options)
        self.positions.append(0.5)

    def _set(self, command):
        super()._set(command)
        self.positions[2] -= 0.005


def test_another_joint_of_the_controller_does_not_creep(host, start):
    neck, head = start(FORWARD | {"head_tilt_joint]": "head_tilt_joint, arm]"}, NeckAndSaggingArm)
    probe = HeadProbe(host, head)
    for probe.target in ((0.1, 0.0), (0.2, 0.0), (0.1, 0.0)):
        probe.wait("arrived", lambda: probe.is_at(probe.target))
        host.spin_until(lambda: False, 0.8)
    assert neck.positions[2] == pytest.approx(0.495)


def test_an_inactive_controller_is_a_fault(host, start):
    neck, head = start(FORWARD)
    neck.active = False
    probe = HeadProbe(host, head)
    probe.target = (-1.0, 0.0)
    probe.wait_for_state(HeadStatus.FAULT)
