"""Writes DWARF call frame information, for synthetic binaries. A program is a run of the
instructions below; offsets are in bytes and registers have DWARF's numbers."""
import struct


def leb(number, signed=False):
    data = bytearray()
    while not (-64 <= number < 64 if signed else number < 128):
        data.append(number & 0x7f | 0x80)
        number >>= 7
    return bytes(data) + bytes([number & 0x7f])


def cfa(register, offset):
    return b"\x0c" + leb(register) + leb(offset)


def cfa_expression(expression):
    return b"\x0f" + leb(len(expression)) + expression


def saved(register, offset):
    return b"\x11" + leb(register) + leb(offset, signed=True)


def moved(register, into):
    return b"\x09" + leb(register) + leb(into)


def undefined(register):
    return b"\x07" + leb(register)


def frames(elf, return_column, functions, debug=False):
    """The contents of .eh_frame, or .debug_frame. FUNCTIONS are (start, size, program)."""
    def record(common, body):
        body += bytes(-len(body) % 4)
        return struct.pack(elf.order + "II", 4 + len(body), common) + body

    section = record(0xffffffff if debug else 0, bytes([1, 0, 1, 1, return_column]))
    for start, size, program in functions:
        bounds = struct.pack(elf.order + ("QQ" if elf.word == 8 else "II"), start, size)
        section += record(0 if debug else len(section) + 4, bounds + program)
    return section + bytes(4)
