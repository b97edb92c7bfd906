"""The header sections in which simpleperf stores symbols. A symbol is (address, size, name)."""
import struct

KERNEL, MODULE, ELF, DEX = range(4)
PLAIN, PROTOBUF = 128, 132


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7f | 0x80]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value) if value else b""
    return varint(number << 3 | 2) + varint(len(value)) + value


def stored_file(feature, path, kind, symbols, first_address=0, first_offset=None):
    if feature == PLAIN:
        body = path.encode() + b"\0" + struct.pack("<IQI", kind, first_address, len(symbols))
        body += b"".join(struct.pack("<QI", at, size) + name.encode() + b"\0" for at, size, name in symbols)
        body += struct.pack("<IQ", 1, 0x28) if kind == DEX else b""
        body += b"" if first_offset is None else struct.pack("<Q", first_offset)
    else:
        body = field(1, path.encode()) + field(2, kind) + field(3, first_address) + field(15, b"unknown")
        body += b"".join(field(4, field(1, at) + field(2, size) + field(3, name.encode()))
                         for at, size, name in symbols)
        body += b"" if first_offset is None else field(6 if kind == ELF else 7, field(1, first_offset))
    return struct.pack("<I", len(body)) + body
