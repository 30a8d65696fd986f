"""The .cfg file that an emulated Biclops would have come with."""

from collections.abc import Sequence

from mirrorhead.heads.emulators.pmd_axis import AxisBuild

NETWORK = """\
# Describes an emulated Biclops. Never use it on a real one.
[network]
  uniqueID Emulated
  [portableSerial]
    baud 9600
  [/portableSerial]
  pmdProtocol Point2Point
[/network]
"""
AXIS = """
[axis]
  uniqueID {name}
  axisNumber {number}
  [motor]
    ampPolarity ActiveLow
  [encoder]
    counts/encodercycle {per_index:g}
    encodercycles/axiscycle {ratio:g}
  [physical]
    lowerHardLimit -{build.travel} degrees
    upperHardLimit {build.travel} degrees
  [homing parameters]
    homingMode bestWay
    hasLimitSensors {switches}
    homeSignalPolarity {polarity}
    homeSensorWidth {build.sensor_width} degrees
    softLimitPad 2 degrees
  [homing profile]
    vel 60 degrees
    acc 200 degrees
  [homing servo filter]
    kp 120
    kout 65535
    ol 18000
    elim 4 degrees
  [run profile]
    vel 200 degrees
    acc 300 degrees
  [run servo filter]
    kp 200
    kout 65535
    ol 32767
    elim 10 degrees
[/axis]
"""


def cfg_text(builds: Sequence[AxisBuild]) -> str:
    return NETWORK + "".join(
        AXIS.format(
            name=name,
            number=number,
            build=build,
            per_index=build.counts_per_turn * build.index_period / 360,
            ratio=360 / build.index_period,
            switches=str(build.limit_switches).lower(),
            polarity="ActiveLow" if build.sensor_active_low else "ActiveHigh",
        )
        for number, (name, build) in enumerate(zip(("Pan", "Tilt", "Verge"), builds, strict=False))
    )
