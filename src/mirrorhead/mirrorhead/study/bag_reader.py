"""Reads a recording from its start, with no index, so that one cut short by a crash reads too."""

import json
import struct
from collections.abc import Collection, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Metadata, Schema
from mcap.stream_reader import get_chunk_data_stream
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from mirrorhead.errors import FileError
from mirrorhead.study.bag import FORMAT_VERSION, PROVENANCE, Topic

MAX_RECORD_BYTES = 2**28
RECORD = struct.Struct("<BQ")  # opcode and length
MESSAGE = struct.Struct("<H4xQ8x")  # channel and log time
DAMAGE = (McapError, ZstdError, struct.error, ValueError, RuntimeError, MemoryError, OverflowError)

Entry = tuple[Topic, int, bytes]


class BagReader:
    """The mcap package parses all records but the messages, for which it is too slow.

    Attributes:
        provenance: What the recorder noted; empty for a bag of `ros2 bag record`.
        complete: After a whole pass, whether the file had its proper end and no damaged chunk.
    """

    def __init__(self, path: Path) -> None:
        files = sorted(path.glob("*.mcap")) if path.is_dir() else [path]
        if len(files) != 1:
            raise FileError(path, f"should hold one .mcap file, and holds {len(files)}")
        self.path = files[0]
        self.provenance: dict[str, Any] = {}
        self.complete = False
        self._schemas: dict[int, Schema] = {}
        self._topics: dict[int, Topic] = {}
        next(self.messages(), None)
        if (version := self.provenance.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise FileError(
                path, f"has format version {version}, and this Mirrorhead reads {FORMAT_VERSION}"
            )

    def messages(self, names: Collection[str] | None = None) -> Iterator[Entry]:
        """Each message's topic, time of arrival in nanoseconds, and serialised form."""
        self.complete, damaged = False, False
        try:
            with self.path.open("rb") as file:
                if file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
                    raise FileError(self.path, "is not an MCAP recording")
                for opcode, record in _records(file):
                    try:
                        yield from self._unpack(_contents(opcode, record), names)
                    except DAMAGE:
                        damaged = True
                    self.complete = opcode == Opcode.FOOTER and not damaged
        except OSError as error:
            raise FileError(self.path, f"cannot be read: {error.strerror}") from error

    def _unpack(self, records: bytes, names: Collection[str] | None) -> list[Entry]:
        entries, end, topics, message = [], 0, self._topics, int(Opcode.MESSAGE)
        while end < len(records):
            opcode, length = RECORD.unpack_from(records, end)
            start = end + RECORD.size
            end = start + length
            if opcode == message:
                channel, time_ns = MESSAGE.unpack_from(records, start)
                if (topic := topics.get(channel)) and (names is None or topic.name in names):
                    entries.append((topic, time_ns, records[start + MESSAGE.size : end]))
            else:
                self._note(opcode, ReadDataStream(BytesIO(records[start:end])))
        return entries

    def _note(self, opcode: int, stream: ReadDataStream) -> None:
        if opcode == Opcode.SCHEMA:
            schema = Schema.read(stream)
            self._schemas[schema.id] = schema
        elif opcode == Opcode.CHANNEL:
            channel = Channel.read(stream)
            if known := self._schemas.get(channel.schema_id):
                type_hash = channel.metadata.get("topic_type_hash", "")
                latched = "durability: 1" in channel.metadata.get("offered_qos_profiles", "")
                about = channel.topic, known.name, known.data.decode(), type_hash, latched
                self._topics[channel.id] = Topic(*about)
        elif opcode == Opcode.METADATA and (record := Metadata.read(stream)).name == PROVENANCE:
            self.provenance = {key: json.loads(text) for key, text in record.metadata.items()}


def is_recording(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".mcap"


def _records(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each whole record, with its opcode and length still in front."""
    while len(front := file.read(RECORD.size)) == RECORD.size:
        opcode, length = RECORD.unpack(front)
        if not opcode or length > MAX_RECORD_BYTES or len(body := file.read(length)) < length:
            return
        if opcode not in (Opcode.MESSAGE_INDEX, Opcode.CHUNK_INDEX):
            yield opcode, front + body


def _contents(opcode: int, record: bytes) -> bytes:
    if opcode != Opcode.CHUNK:
        return record
    chunk = Chunk.read(ReadDataStream(BytesIO(record[RECORD.size :])))
    if chunk.uncompressed_size > MAX_RECORD_BYTES:
        raise ValueError("the chunk is too large")
    stream, length = get_chunk_data_stream(chunk, validate_crc=True)
    return stream.read(length)
