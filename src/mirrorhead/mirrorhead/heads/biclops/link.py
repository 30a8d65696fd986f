"""Requests and replies on a line that has no framing, so that one lost byte loses the step."""

from dataclasses import dataclass

from mirrorhead.heads.backend import BackendContext, HeadFault, LinkError
from mirrorhead.heads.biclops.protocol import (
    BAUD_CODES,
    REFUSALS,
    STATUS_RESET,
    Op,
    decode_value,
    encode_request,
)
from mirrorhead.heads.serial_port import PORT_ERRORS, close_port, open_port, port_lost

ATTEMPTS = 4
REPLY_TIMEOUT_S = 0.1
# Longer than a USB adapter's latency: a zero sent too early would lose the step again.
QUIET_S = 0.025
LONGEST_REQUEST = 10
UNREPEATABLE = (Op.ADJUST_ACTUAL_POSITION, Op.GET_CAPTURE_VALUE)
UPDATES = (Op.UPDATE, Op.MULTI_UPDATE)

Request = tuple[Op, int, int]


@dataclass(frozen=True)
class LineSettings:
    baud: int
    parity: str = "N"
    stop_bits: int = 1

    @property
    def byte_s(self) -> float:
        return (9 + (self.parity != "N") + self.stop_bits) / self.baud

    @property
    def mode_word(self) -> int:
        return BAUD_CODES[self.baud] | "NOE".index(self.parity) << 4 | (self.stop_bits - 1) << 6


class _OutOfStep(Exception):
    def __init__(self, status: int = 0) -> None:
        self.status = status


class PmdLink:
    """``slips`` counts the exchanges that failed and were recovered from."""

    def __init__(self, context: BackendContext, port_name: str, line: LineSettings) -> None:
        self.line = line
        self.slips = self.version = 0
        self._name = port_name
        self._clock = context.clock
        # The checksum cannot see a zero that has moved, so the chip may have accepted shifted
        # data. These are the writes that no read or update has yet shown to be in step.
        self._unconfirmed: list[Request] = []
        self._port = open_port(
            context,
            port_name,
            baudrate=line.baud,
            parity=line.parity,
            stopbits=line.stop_bits,
            timeout=QUIET_S + 3 * line.byte_s,
        )

    def close(self) -> None:
        close_port(self._port)

    def call(self, op: Op, axis: int = 0, value: int = 0) -> int:
        """Carry out a command and return its value, recovering from a bad line on the way."""
        pending, status = [(op, axis, value)], 0
        for _ in range(ATTEMPTS):
            try:
                for request in pending:
                    result = self._exchange(*request)
            except _OutOfStep as slip:
                status = slip.status
                pending = [*self._unconfirmed, (op, axis, value)]
                self._recover(status, pending)
                continue
            if op.bytes_back or op in UPDATES:
                self._unconfirmed.clear()
            else:
                self._unconfirmed.append((op, axis, value))
            return result
        if status in REFUSALS:
            raise HeadFault(f"the Biclops refused {op.name} as {REFUSALS[status]}: check its .cfg")
        raise LinkError(f"the line to the Biclops on {self._name} is too noisy")

    def read_confirmed(self, op: Op, axis: int) -> int:
        """A reply with a surplus zero can pass its checksum, and shows only in the next one."""
        for _ in range(ATTEMPTS):
            slips = self.slips
            value = self.call(op, axis)
            self.call(Op.GET_VERSION)
            if self.slips == slips:
                return value
            if op in UNREPEATABLE:
                break
        raise LinkError(f"the line to the Biclops on {self._name} is too noisy")

    def synchronise(self) -> None:
        """Pad out any half request that the chip holds, until a known reply comes back."""
        for _ in range(ATTEMPTS):
            try:
                if not self._pad():
                    break
                self._drain()
                self._exchange(Op.NO_OPERATION)
                # A late reply could pass for the reply to that, but not for this one too.
                version = self._exchange(Op.GET_VERSION)
            except _OutOfStep:
                continue
            except PORT_ERRORS as error:
                raise port_lost(self._name) from error
            if self.version in (0, version):
                self.version = version
                return
        raise LinkError(f"no Biclops answers on {self._name}: check its power and its cable")

    def switch_to(self, line: LineSettings) -> None:
        """Change the chip's rate. Its reply comes at the new one, so this link is then closed."""
        try:
            self._port.write(encode_request(Op.SET_SERIAL_PORT_MODE, 0, line.mode_word))
        except PORT_ERRORS as error:
            raise port_lost(self._name) from error
        self._clock.sleep(QUIET_S + LONGEST_REQUEST * self.line.byte_s)
        self.close()

    def _recover(self, status: int, pending: list[Request]) -> None:
        self.slips += 1
        if status == STATUS_RESET:
            raise LinkError("the Biclops was reset")
        if any(op in UNREPEATABLE for op, _, _ in pending):
            raise LinkError("the line to the Biclops failed during a step that cannot be repeated")
        self.synchronise()

    def _exchange(self, op: Op, axis: int = 0, value: int = 0) -> int:
        request, size = encode_request(op, axis, value), 2 + op.bytes_back
        try:
            if self._port.in_waiting:
                raise _OutOfStep
            self._port.write(request)
            wire_s = (len(request) + size) * self.line.byte_s
            deadline_s = self._clock.monotonic() + wire_s + REPLY_TIMEOUT_S
            reply = self._port.read(size)
            while len(reply) < size and not any(reply[:1]) and self._clock.monotonic() < deadline_s:
                reply += self._port.read(size - len(reply))
        except PORT_ERRORS as error:
            raise port_lost(self._name) from error
        if len(reply) < 2 or sum(reply) % 256:
            raise _OutOfStep
        if reply[0] or len(reply) < size:
            raise _OutOfStep(reply[0])
        return decode_value(reply)

    def _pad(self) -> bool:
        self._port.reset_input_buffer()
        for _ in range(LONGEST_REQUEST):
            self._port.write(b"\0")
            if self._port.read(1):
                return True
        return False

    def _drain(self) -> None:
        deadline_s = self._clock.monotonic() + REPLY_TIMEOUT_S
        while self._port.read(256) and self._clock.monotonic() < deadline_s:
            pass
