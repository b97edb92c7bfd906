"""Synthetic side folders, as `perfdrill record` writes beside a recording."""
import struct
from pathlib import Path

RECORDING, OUTCOME, SPAN, COMMAND, SNAPSHOT = range(1, 6)
LACKS_SCHEDULER, LACKS_THREAD_STACKS = 1, 2


def identity(data):
    """Of a little-endian file whose header has no time of day."""
    attr_size, attrs, _, _, data_size = struct.unpack_from("<5Q", data, 16)
    ids, size = struct.unpack_from("<2Q", data, attrs + attr_size - 16)
    return struct.unpack_from("<Q", data, ids)[0] if size else 0, data_size


def note(kind, fields):
    return struct.pack("<II", kind, len(fields)) + fields


class SideFolder:
    def __init__(self):
        self.notes = b""

    def outcome(self, start=0, end=0, status=0, signal=0, lacks=0):
        self.notes += note(OUTCOME, struct.pack("<QQIII", start, end, status, signal, lacks))

    def span(self, name):
        self.notes += note(SPAN, name.encode() + b"\0")

    def command(self, pid, time, *words):
        packed = b"".join(word.encode() + b"\0" for word in words)
        self.notes += note(COMMAND, struct.pack("<iQI", pid, time, len(packed)) + packed)

    def snapshot(self, pid, tid, time, state="S", registers=None, stack=b"", system_call=-1):
        """REGISTERS maps perf's numbers to values."""
        numbers = sorted(registers or {})
        fields = struct.pack("<iiQIiIQ", pid, tid, time, ord(state), system_call, 2 * bool(numbers),
                             sum(1 << number for number in numbers))
        fields += b"".join(struct.pack("<Q", registers[number]) for number in numbers)
        self.notes += note(SNAPSHOT, fields + struct.pack("<II", 16384, len(stack)) + stack)

    def to_bytes(self, recording_bytes, version=1):
        owner = note(RECORDING, struct.pack("<3Q", *identity(recording_bytes), 0))
        return b"perfdrill side\n\0" + struct.pack("<I", version) + owner + self.notes

    def write(self, recording="perf.data", version=1):
        """Beside a recording that has been written."""
        folder = Path(f"{recording}.side")
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / "run").write_bytes(self.to_bytes(Path(recording).read_bytes(), version))
        return folder


def read_notes(recording="perf.data"):
    """The kind and the fields of each note."""
    data, at, notes = Path(f"{recording}.side/run").read_bytes(), 20, []
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        notes.append((kind, data[at + 8:at + 8 + size]))
        at += 8 + size
    return notes
