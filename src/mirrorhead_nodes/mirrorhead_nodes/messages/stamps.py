"""Time stamps as seconds."""

from builtin_interfaces.msg import Time


def seconds_from_stamp(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def stamp_from_seconds(time_s: float) -> Time:
    whole = int(time_s)
    carry, nanosec = divmod(round((time_s - whole) * 1e9), 10**9)
    return Time(sec=whole + carry, nanosec=nanosec)
