"""Protocol 2.0 through the makers' SDK, with the retries and the checks that it leaves out."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from dynamixel_sdk import COMM_SUCCESS, PortHandler, Protocol2PacketHandler

from mirrorhead.heads.backend import BackendContext, HeadFault, LinkError
from mirrorhead.heads.serial_port import PORT_ERRORS, close_port, open_port, port_lost

ATTEMPTS = 4
REPLY_TIMEOUT_MS = 50
WAKE_S = 0.01
BROADCAST_BYTES, STATUS_BYTES = 14, 11
ALERT, CRC_ERROR = 0x80, 3
ID_AT, LENGTH_AT, ERROR_AT = 4, 5, 8


class Item(NamedTuple):
    address: int
    size: int


# No other read has this size, so its reply shows that every late one has gone by.
IDENTITY = Item(0, 7)


class _NoReply(Exception):
    pass


class _Port(PortHandler):
    """Waits for bytes where the SDK's own port would spin, and keeps a steady clock."""

    def __init__(self, context: BackendContext, name: str, baud: int) -> None:
        super().__init__(name)
        self._clock = context.clock
        self.ser = open_port(context, name, baudrate=baud, timeout=WAKE_S)
        self.baudrate, self.tx_time_per_byte = baud, 10_000 / baud

    def getCurrentTime(self) -> float:
        return self._clock.monotonic() * 1000


class ServoBus:
    """``slips`` counts failed exchanges; ``alerts`` holds the servos with a hardware error."""

    def __init__(self, context: BackendContext, port_name: str, baud: int) -> None:
        self.slips = 0
        self.alerts: set[int] = set()
        self.byte_s = 10 / baud
        # When the last unacknowledged write will have left the wire.
        self.free_s = 0.0
        self._name, self._clock = port_name, context.clock
        self._port = _Port(context, port_name, baud)
        self._packets = Protocol2PacketHandler()

    def close(self) -> None:
        close_port(self._port.ser)

    def ping(self, servo: int) -> bool:
        try:
            return any(self._packets.ping(self._port, servo)[1] == COMM_SUCCESS for _ in range(2))
        except IndexError:  # The SDK's answer to a reply that is too short for a ping.
            return True
        except PORT_ERRORS as error:
            raise port_lost(self._name) from error

    def find_servos(self) -> list[int]:
        try:
            return sorted(self._packets.broadcastPing(self._port)[0])
        except PORT_ERRORS as error:
            raise port_lost(self._name) from error

    def read(self, servo: int, item: Item) -> int:
        send = partial(self._packets.readTx, self._port, servo, *item)
        return self._exchange(send, [servo], item)[0]

    def read_all(self, servos: Sequence[int], item: Item) -> list[int]:
        send = partial(self._packets.syncReadTx, self._port, *item, servos, len(servos), False)
        return self._exchange(send, servos, item)

    def write(self, servo: int, item: Item, value: int) -> None:
        data = list(value.to_bytes(item.size, "little"))
        send = partial(self._packets.writeTxOnly, self._port, servo, *item, data)
        self._exchange(send, [servo], Item(item.address, 0))

    def write_all(self, servos: Sequence[int], item: Item, values: Sequence[int]) -> None:
        """Nothing acknowledges this, so it may be lost."""
        pairs = zip(servos, values, strict=True)
        data = [b for servo, value in pairs for b in (servo, *value.to_bytes(item.size, "little"))]
        send = partial(self._packets.syncWriteTxOnly, self._port, *item, data, len(data))
        # Or a fast stream of goals would queue up in the adapter, ahead of a stop.
        if (busy_s := self.free_s - self._clock.monotonic()) > 0:
            self._clock.sleep(busy_s)
        self.free_s = self._clock.monotonic() + (BROADCAST_BYTES + len(data)) * self.byte_s
        self._exchange(send, [], item)

    def reboot(self, servo: int) -> None:
        self._exchange(partial(self._packets.reboot, self._port, servo), [], IDENTITY)

    def _exchange(self, send: Callable[[], object], servos: Sequence[int], item: Item) -> list[int]:
        try:
            for attempt in range(ATTEMPTS):
                try:
                    if attempt:
                        self._skip_late_replies(servos[0])
                    self._send(send)
                    values = []
                    for silent in servos:
                        values.append(self._receive(silent, item))
                    return values
                except _NoReply:
                    self.slips += 1
        except PORT_ERRORS as error:
            raise port_lost(self._name) from error
        raise LinkError(f"servo {silent} on {self._name} has stopped answering: check its power")

    def _send(self, send: Callable[[], object]) -> None:
        self._port.is_using = False
        send()
        # The longest exchange, behind a sync write that may still be on the wire.
        self._port.setPacketTimeoutMillis(REPLY_TIMEOUT_MS + 110 * self._port.tx_time_per_byte)

    def _next_packet(self) -> list[int]:
        packet, result = self._packets.rxPacket(self._port, False)
        if result != COMM_SUCCESS:
            raise _NoReply
        return packet

    def _skip_late_replies(self, servo: int) -> None:
        self._send(partial(self._packets.readTx, self._port, servo, *IDENTITY))
        while _data_size(self._next_packet()) != IDENTITY.size:
            pass

    def _receive(self, servo: int, item: Item) -> int:
        packet = self._next_packet()
        error = packet[ERROR_AT] & ~ALERT
        if packet[ID_AT] != servo or error == CRC_ERROR:
            raise _NoReply
        if error:
            raise HeadFault(
                f"servo {servo} refused address {item.address} with error {error}: check its setup"
            )
        if _data_size(packet) != item.size:
            raise _NoReply
        if packet[ERROR_AT] & ALERT:
            self.alerts.add(servo)
        data = packet[ERROR_AT + 1 :][: item.size]
        return int.from_bytes(data, "little", signed=item.size == 4)


def _data_size(packet: list[int]) -> int:
    return packet[LENGTH_AT] - 4
