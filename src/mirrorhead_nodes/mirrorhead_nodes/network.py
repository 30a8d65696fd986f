"""Keeps camera images and motor commands on this machine unless the user opts out."""

import os
from pathlib import Path

from mirrorhead.errors import MirrorheadError

PROFILE = Path(__file__).with_name("loopback.xml")


def network_environment() -> dict[str, str]:
    """The variables that every ROS and Gazebo process needs before it starts.

    ``MIRRORHEAD_NETWORK=system`` leaves the user's own ROS and Gazebo settings in force.
    """
    network = os.environ.get("MIRRORHEAD_NETWORK") or "loopback"
    if network == "system":
        return {}
    if network != "loopback":
        raise MirrorheadError(f"MIRRORHEAD_NETWORK is {network!r}; use loopback or system")
    return {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(PROFILE),
        # LOCALHOST would add a transport that listens on every interface.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "GZ_IP": "127.0.0.1",
    }


def apply_network_environment() -> None:
    os.environ.update(network_environment())
