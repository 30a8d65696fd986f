"""Emulated XM430 servos on one bus, speaking Protocol 2.0."""

import struct
from collections.abc import Sequence

from mirrorhead.heads.emulators.line import Device
from mirrorhead.heads.emulators.xm430 import ServoError, Xm430

HEADER = b"\xff\xff\xfd\x00"
PLAIN, STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"
EVERYBODY = 0xFE
PING, READ, WRITE, REBOOT, SYNC_READ, SYNC_WRITE, STATUS = 0x01, 0x02, 0x03, 0x08, 0x82, 0x83, 0x55
BAD_INSTRUCTION, BAD_CRC, BAD_LENGTH = 2, 3, 5
# A servo discards a packet in which the bytes pause for longer than this.
LONGEST_PAUSE_S = 0.0015


def _crc_step(crc: int) -> int:
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC_STEPS = [_crc_step(byte << 8) for byte in range(256)]


def crc16(data: bytes | bytearray) -> int:
    crc = 0
    for byte in data:
        crc = (crc << 8 & 0xFFFF) ^ _CRC_STEPS[crc >> 8 ^ byte]
    return crc


class DynamixelEmulator(Device):
    def __init__(self, servos: Sequence[Xm430], baud: int = 57600) -> None:
        self.servos = {servo.id: servo for servo in servos}
        self.mechanisms = [servo.mechanism for servo in servos]
        self.baud = baud
        self._held = bytearray()
        self._heard_s = 0.0

    def reset(self) -> None:
        self._held.clear()
        for servo in self.servos.values():
            servo.reset()

    def run(self, seconds: float) -> None:
        for servo in self.servos.values():
            servo.run(seconds, self.time_s)

    def take(self, byte: int, time_s: float) -> bytes:
        held = self._held
        if time_s - self._heard_s > LONGEST_PAUSE_S + 10 / self.baud:
            held.clear()
        self._heard_s = time_s
        held.append(byte)
        if len(held) <= len(HEADER):
            while not HEADER.startswith(held):
                del held[0]
        if len(held) < 10 or len(held) < 7 + held[5] + 256 * held[6]:
            return b""
        self._held, self.reply_delay_s = bytearray(), 0.0
        self.advance(time_s)
        for servo in self.servos.values():
            servo.heard_s = time_s
        if crc16(held[:-2]) != held[-2] + 256 * held[-1]:
            return self._status(held[4], BAD_CRC)
        body = bytes(held[7:-2]).replace(STUFFED, PLAIN)
        if held[4] == EVERYBODY and body[0] == PING:
            return b"".join(self._execute(servo_id, PING, b"") for servo_id in sorted(self.servos))
        if held[4] == EVERYBODY and len(body) >= 5:
            return self._broadcast(body[0], body[1:])
        return self._execute(held[4], body[0], body[1:])

    def _broadcast(self, instruction: int, parameters: bytes) -> bytes:
        address, rest = parameters[:2], parameters[4:]
        if instruction == SYNC_WRITE:
            stride = 1 + int.from_bytes(parameters[2:4], "little")
            for at in range(0, len(rest), stride):
                self._execute(rest[at], WRITE, address + rest[at + 1 : at + stride])
        replies = b""
        if instruction == SYNC_READ:
            for servo_id in rest:
                if servo_id not in self.servos:  # The later ones wait for it in vain.
                    break
                replies += self._execute(servo_id, READ, parameters[:4])
        return replies

    def _execute(self, servo_id: int, instruction: int, parameters: bytes) -> bytes:
        if not (servo := self.servos.get(servo_id)):
            return b""
        data = b""
        try:
            if instruction == PING:
                data = servo.read(0, 2) + servo.read(6, 1)
            elif instruction == READ and len(parameters) == 4:
                data = servo.read(*struct.unpack("<HH", parameters))
            elif instruction == WRITE and len(parameters) > 2:
                servo.write(parameters[0] + 256 * parameters[1], parameters[2:])
            elif instruction == REBOOT:
                servo.reset()
            else:
                raise ServoError(BAD_LENGTH if instruction in (READ, WRITE) else BAD_INSTRUCTION)
        except ServoError as error:
            return self._status(servo_id, error.number)
        return self._status(servo_id, 0, data)

    def _status(self, servo_id: int, error: int, data: bytes = b"") -> bytes:
        if not (servo := self.servos.get(servo_id)):
            return b""
        self.reply_delay_s += servo.return_delay_s
        body = (bytes([STATUS, error | 0x80 * servo.alert]) + data).replace(PLAIN, STUFFED)
        packet = HEADER + struct.pack("<BH", servo_id, len(body) + 2) + body
        return packet + struct.pack("<H", crc16(packet))
