"""Keeps camera images and motor commands on this machine unless the user opts out."""

import os
from pathlib import Path

from mirrorhead.errors import MirrorheadError

NETWORKS = ("loopback", "lan", "system")
PROFILES = Path(__file__).with_name("dds")


def network_environment(network: str | None = None) -> dict[str, str]:
    """The variables that every ROS and Gazebo process needs before it starts.

    The default is ``MIRRORHEAD_NETWORK``, or else loopback. `system` leaves the user's own ROS
    settings in force. Gazebo stays on loopback whatever is chosen.
    """
    network = network or os.environ.get("MIRRORHEAD_NETWORK") or "loopback"
    if network not in NETWORKS:
        raise MirrorheadError(f"the network is {network!r}; use one of {', '.join(NETWORKS)}")
    environment = {"MIRRORHEAD_NETWORK": network, "GZ_IP": "127.0.0.1"}
    if network != "system":
        environment["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"
        environment["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(PROFILES / f"{network}.xml")
        # The profile alone decides: LOCALHOST would add a transport that listens everywhere.
        environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
    if network == "loopback":
        environment |= {"ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": ""}
    return environment


def apply_network_environment(network: str | None = None) -> None:
    os.environ.update(network_environment(network))
