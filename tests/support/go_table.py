"""A synthetic Go program of two functions, with the runtime's table as each release laid it out.

main.work lies at 0x1000. From 0x1010 it is in main.outer, from 0x1020 in main.inner, and at 0x1030 it
ends. main.main lies at 0x1040.
"""
import struct

from .elf import Elf

RELEASES = (9, 12, 15, 16, 18, 20, 26)
TABLE, CALLS, MODULE, TEXT = 0x2000, 0x3000, 0x3100, 0x1000
NAMES, FILES = ("main.work", "main.main", "main.outer", "main.inner"), ("/src/app.go", "/src/lib.go")


def program(*values):
    """Each value holds for 16 bytes of code."""
    changes = [value - before for before, value in zip((-1, *values), values)]
    return b"".join(bytes([2 * c if c >= 0 else -2 * c - 1, 16]) for c in changes) + b"\0"


class Table:
    def __init__(self, release, binary):
        self.release, self.word, self.order = release, binary.word, binary.order
        self.bytes = bytearray(0x100)
        self.place = "I" if release >= 18 else "W"

    def pack(self, layout, *values):
        return struct.pack(self.order + layout.replace("W", "Q" if self.word == 8 else "I"), *values)

    def add(self, contents):
        self.bytes += bytes(8 - len(self.bytes) % 8)
        self.bytes += contents
        return len(self.bytes) - len(contents)

    def function(self, start, name, files, lines, calls=None):
        index, slot = (1, 2) if self.release < 13 else (2, 4) if self.release < 16 else (2, 3)
        first_file = self.release < 16
        frame = self.add(bytes([2, 16 * len(lines), 0]))
        file = self.add(b"".join(bytes([2 * (f - before), 16 * count]) for before, (f, count) in zip(
            (-1, *(f + first_file for f, _ in files)), ((f + first_file, n) for f, n in files))) + b"\0")
        programs = [0] * index + [self.add(program(*calls))] if calls else []
        data = [0] * slot + [CALLS] if calls else []
        record = self.pack(self.place + "IQIIII", start, name, 0, frame, file, self.add(program(*lines)),
                           len(programs))
        record += bytes(4 * (self.release >= 16) + 4 * (self.release >= 20))
        record += self.pack("I", len(data)) if self.release < 12 else bytes([1, 0, 0, len(data)])
        record += self.pack("I" * len(programs), *programs)
        if self.release >= 18:
            return self.add(record + self.pack("I" * len(data), *(0 if d else 0xffffffff for d in data)))
        return self.add(record + bytes(-len(record) % self.word) + self.pack("W" * len(data), *data))

    def call(self, parent, line, name, site):
        if self.release < 12:
            return self.pack("iIII", parent, 1, line, name)
        if self.release < 20:
            return self.pack("hHIIII", parent, 0, 1, line, name, site)
        return self.pack("IIII", 0, name, site, 0)


def table_of(release, binary):
    """The table, and the inlined calls of main.work."""
    table = Table(release, binary)
    work, main, outer, inner, *files = (table.add(text.encode() + b"\0") for text in NAMES + FILES)
    base = TEXT if release >= 18 else 0
    index = [0x1000 - base, table.function(0x1000 - base, work, [(0, 2), (1, 1)], (10, 20, 30), (-1, 0, 1)),
             0x1040 - base, table.function(0x1040 - base, main, [(0, 1)], (40,)), 0x1050 - base]
    magic = 0xfffffffb if release < 16 else {16: 0xfffffffa, 18: 0xfffffff0}.get(release, 0xfffffff1)
    header = table.pack("IHBBW", magic, 0, 1, table.word, 2)
    if release < 16:
        header += table.pack("WWWWWI", *index, table.add(table.pack("III", 3, *files)))
    else:
        # Records are placed from the index, so that goes first.
        index[1], index[3], index_at = index[1] - 0x80, index[3] - 0x80, 0x80
        packed = table.pack(table.place * 5, *index)
        table.bytes[index_at:index_at + len(packed)] = packed
        counts = [2, TEXT * (release < 26)] if release >= 18 else [2]
        parts = [*counts, 0, table.add(table.pack("II", *files)), 0, 0, index_at]
        header += table.pack("W" * len(parts), *parts)
    table.bytes[:len(header)] = header
    return bytes(table.bytes), table.call(-1, 10, outer, 0) + table.call(0, 20, inner, 0x10)


def go_program(release, machine="x86_64"):
    binary = Elf(machine, stripped=True)
    table, calls = table_of(release, binary)
    words = [TABLE, TABLE] + [0] * 20 + [TEXT] + [0] * (17 if release >= 20 else 15) + [CALLS]
    module = Table(release, binary).pack("W" * len(words), *words)
    for address, contents in (TABLE, table), (MODULE, module), (CALLS, calls):
        binary.function("data", address, code=contents, binding="local")
    return binary.loaded_section(".gopclntab", TABLE, len(table))
