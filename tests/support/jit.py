"""Synthetic jitdump files, and recordings of the process that wrote them."""
import struct
from pathlib import Path

from . import builder

PID, CODE = 4190001, 0x7f0000100000


class Jitdump:
    def __init__(self, order="<", v8=False):
        self.order, self.count = order, 0
        self.bytes = bytearray(
            struct.pack(order + "IIIIIIQQ", 0x4a695444, 1, 40, 62, 0xdeadbeef * v8, PID, 0, 0))

    def _record(self, kind, time, layout, *values, tail=b""):
        body = struct.pack(self.order + layout, *values) + tail
        self.bytes += struct.pack(self.order + "IIQ", kind, 16 + len(body), time) + body

    def load(self, time, name, address, code, lines=()):
        """LINES are (distance, file, line), and perhaps a column. Returns the code's index."""
        if lines:
            self._record(2, time, "QQ", address, len(lines), tail=b"".join(
                struct.pack(self.order + "QII", address + at, line, sum(column)) + file + b"\0"
                for at, file, line, *column in lines))
        self.count += 1
        self._record(0, time, "IIQQQQ", PID, PID, address, address, len(code), self.count,
                     tail=name.encode() + b"\0" + code)
        return self.count

    def move(self, time, index, old, new, size):
        self._record(1, time, "IIQQQQQ", PID, PID, new, old, new, size, index)

    def method(self, time, number, name, file, lines, address=0, size=0):
        """A Java method. LINES are (index of a bytecode, line)."""
        self._record(0x4a564d00, time, "QQI", number, address, size, tail=f"{name}\0{file}\0".encode() +
                     b"".join(struct.pack(self.order + "II", *line) for line in lines))

    def places(self, time, *places):
        """Each is its end, and then (method, index of a bytecode) from the innermost."""
        self._record(0x4a564d01, time, "", tail=b"".join(
            struct.pack(self.order + "II" + "QI" * len(calls), end, len(calls), *sum(calls, ()))
            for end, *calls in places))

    def write(self, path=f"jit-{PID}.dump"):
        path = Path(path).absolute()
        path.write_bytes(self.bytes)
        return path


def jit_recording(dump=None, data=None, pid=PID, **attr):
    data = data or builder.Recording()
    data.event("cycles", builder.CALLCHAIN, **attr)
    data.comm(pid, "vm", time=1)
    data.mmap(pid, CODE, 0x100000, "//anon", offset=CODE, prot=7, time=2)
    if dump:
        data.mmap(pid, 0x10000, 0x1000, str(dump), time=3)
    return data
