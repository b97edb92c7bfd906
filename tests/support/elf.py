"""Builds small ELF files, so that tests of names need no compiler.

    binary = Elf().function("main", 0x1000, 0x40).function("leaf", 0x1040, code=b"\\x90\\xc3")
    binary.write("prog")

One executable segment holds everything. By default an address equals its file offset, so a mapping
of the file at START with page offset 0 puts `main` at START + 0x1000. Addresses begin at 0x400.
"""
import hashlib
import struct
from dataclasses import dataclass
from pathlib import Path

MACHINES = {  # e_machine, word size, byte order
    "x86_64": (62, 8, "<"), "i386": (3, 4, "<"), "aarch64": (183, 8, "<"), "arm": (40, 4, "<"),
    "s390x": (22, 8, ">"), "ppc64le": (21, 8, "<"), "riscv64": (243, 8, "<"),
}
BINDINGS = {"local": 0, "global": 1, "weak": 2}
TYPES = {"label": 0, "object": 1, "function": 2}
PROGBITS, SYMTAB, STRTAB, NOTE, DYNSYM = 1, 2, 3, 7, 11
TEXT_OFFSET = 0x400


@dataclass
class Symbol:
    name: bytes
    address: int
    size: int
    code: bytes
    binding: int
    type: int


class Elf:
    """BASE is the address of file offset 0. BUILD_ID is bytes, None for none, or by default a hash
    of the symbols. A STRIPPED file keeps only its global symbols, in .dynsym."""

    def __init__(self, machine="x86_64", build_id=..., base=0, stripped=False):
        self.machine, self.word, self.order = MACHINES[machine]
        self.base, self.stripped, self._build_id = base, stripped, build_id
        self.symbols, self.extra_sections, self.loaded_sections = [], [], []

    def function(self, name, address, size=None, code=b"", binding="global", type="function"):
        name = name if isinstance(name, bytes) else name.encode()
        size = (len(code) or 0x10) if size is None else size
        self.symbols.append(Symbol(name, address, size, code, BINDINGS[binding], TYPES[type]))
        return self

    def variable(self, name, address, size=8):
        return self.function(name, address, size, type="object")

    def section(self, name, contents):
        """One that is not loaded, such as .gnu_debuglink."""
        self.extra_sections.append((name, PROGBITS, 0, contents, 0, 0, 0))
        return self

    def loaded_section(self, name, address, size):
        """A name for a part of the segment."""
        self.loaded_sections.append((name, address, size))
        return self

    @property
    def build_id(self):
        if self._build_id is ...:
            return hashlib.sha1(repr(self.symbols).encode()).digest()
        return self._build_id

    def write(self, path):
        path = Path(path).absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.bytes())
        return path

    def _pack(self, layout, *values):
        return struct.pack(self.order + layout.replace("W", "Q" if self.word == 8 else "I"), *values)

    def _text(self):
        start = self.base + TEXT_OFFSET
        assert all(symbol.address >= start for symbol in self.symbols)
        end = max((s.address + max(s.size, len(s.code)) for s in self.symbols), default=start)
        text = bytearray(end - start + 0x100)
        for symbol in self.symbols:
            at = (symbol.address & ~1 if self.machine == 40 else symbol.address) - start
            text[at:at + len(symbol.code)] = symbol.code
        return bytes(text)

    def _symbol_sections(self):
        kept = [s for s in self.symbols if s.binding or not self.stripped]
        kept.sort(key=lambda s: s.binding > 0)
        entry_size = 24 if self.word == 8 else 16
        names, entries = bytearray(1), bytearray(entry_size)
        for s in kept:
            info = s.binding << 4 | s.type
            if self.word == 8:
                entries += self._pack("IBBHQQ", len(names), info, 0, 1, s.address, s.size)
            else:
                entries += self._pack("IIIBBH", len(names), s.address, s.size, info, 0, 1)
            names += s.name + b"\0"
        table, strings = (".dynsym", ".dynstr") if self.stripped else (".symtab", ".strtab")
        first_global = 1 + sum(not s.binding for s in kept)
        return [(table, DYNSYM if self.stripped else SYMTAB, 0, bytes(entries), 3, first_global, entry_size),
                (strings, STRTAB, 0, bytes(names), 0, 0, 0)]

    def bytes(self):
        text = self._text()
        sections = [(".text", PROGBITS, 6, text, 0, 0, 0), *self._symbol_sections(), *self.extra_sections]
        if self.build_id:
            note = self._pack("III", 4, len(self.build_id), 3) + b"GNU\0" + self.build_id
            sections.append((".note.gnu.build-id", NOTE, 0, note + bytes(-len(note) % 4), 0, 0, 0))
        names = b"".join(b"\0" + section[0].encode() for section in sections + self.loaded_sections)
        names += b"\0.shstrtab\0"
        sections.append((".shstrtab", STRTAB, 0, names, 0, 0, 0))

        image, headers = bytearray(TEXT_OFFSET), [self._pack("IIWWWWIIWW", *[0] * 10)]
        for name, kind, flags, contents, link, info, entry_size in sections:
            headers.append(self._pack(
                "IIWWWWIIWW", names.index(name.encode() + b"\0"), kind, flags,
                self.base + len(image) if flags else 0, len(image), len(contents), link, info, 4, entry_size))
            image += contents + bytes(-len(contents) % 8)
        for name, address, size in self.loaded_sections:
            headers.insert(-1, self._pack("IIWWWWIIWW", names.index(name.encode() + b"\0"), PROGBITS, 2,
                                          address, address - self.base, size, 0, 0, 4, 0))
        size = TEXT_OFFSET + len(text)
        if self.word == 8:
            segment = self._pack("IIQQQQQQ", 1, 5, 0, self.base, self.base, size, size, 0x1000)
        else:
            segment = self._pack("IIIIIIII", 1, 0, self.base, self.base, size, size, 5, 0x1000)
        header_size = 64 if self.word == 8 else 52
        start = b"\x7fELF" + bytes([self.word // 4, 1 + (self.order == ">"), 1]) + bytes(9) + self._pack(
            "HHIWWWIHHHHHH", 2 if self.base else 3, self.machine, 1, 0, header_size, len(image), 0,
            header_size, len(segment), 1, len(headers[0]), len(headers), len(headers) - 1) + segment
        image[:len(start)] = start
        return bytes(image) + b"".join(headers)
