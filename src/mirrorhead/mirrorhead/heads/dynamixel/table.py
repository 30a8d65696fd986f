"""The control table and the units of the X series."""

from mirrorhead.heads.dynamixel.bus import Item

RETURN_DELAY = Item(9, 1)
DRIVE_MODE = Item(10, 1)
OPERATING_MODE = Item(11, 1)
MAX_POSITION = Item(48, 4)
MIN_POSITION = Item(52, 4)
TORQUE_ENABLE = Item(64, 1)
HARDWARE_ERROR = Item(70, 1)
BUS_WATCHDOG = Item(98, 1)
PROFILE_ACCELERATION = Item(108, 4)
PROFILE_VELOCITY = Item(112, 4)
GOAL_POSITION = Item(116, 4)
PRESENT_VELOCITY = Item(128, 4)
PRESENT_POSITION = Item(132, 4)

POSITION_MODE = 3
DRIVE_REVERSED = 0x01
COUNTS_PER_TURN, CENTRE = 4096, 2048
VELOCITY_UNIT_DEG_S = 0.229 * 6
ACCELERATION_UNIT_DEG_S2 = 214.577 / 10
WATCHDOG_UNIT_S, WATCHDOG_TRIPPED, WATCHDOG_FIRMWARE = 0.02, 0xFF, 38
BAUD_RATES = (57600, 1_000_000, 115200, 9600, 2_000_000, 3_000_000, 4_000_000)
HARDWARE_ERRORS = {0: "supply voltage", 2: "heat", 3: "encoder", 4: "electrical", 5: "overload"}

# The models known to have this table and 4096 counts a turn.
MODELS = {
    "XL330": (1190, 1200),
    "XC330": (1210, 1220, 1230, 1240),
    "XL430": (1060, 1090),
    "XC430": (1070, 1080, 1160),
    "XM430": (1020, 1030),
    "XH430": (1000, 1010, 1040, 1050),
    "XD430": (1001, 1011),
    "XW430": (1270,),
    "XM540": (1120, 1130),
    "XH540": (1100, 1110, 1140, 1150),
    "XD540": (1101, 1111),
    "XW540": (1170, 1180, 1310),
}
