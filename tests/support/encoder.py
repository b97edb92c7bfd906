"""Turns what the builder collected into the bytes of a file, a pipe or a directory."""
import ctypes
import struct
from dataclasses import dataclass, field
from pathlib import Path

from support.perf_format import (ADDR, ATTR_FIELDS, ATTR_FLAGS, AUX, BRANCH_COUNTERS, BRANCH_FLAGS,
                                 BRANCH_HW_INDEX, BRANCH_STACK, CALLCHAIN, CGROUP, CODE_PAGE_SIZE,
                                 CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED, CPU, DATA_PAGE_SIZE,
                                 DATA_SRC, FEATURES, ID, IDENTIFIER, IP, PERIOD, PHYS_ADDR, RAW, READ,
                                 READ_GROUP, READ_ID, READ_LOST, RECORDS, REGS_INTR, REGS_USER, STACK_USER,
                                 STREAM_ID, TID, TIME, TRANSACTION, WEIGHT, WEIGHT_STRUCT)


def padded(data, unit=8):
    return data + bytes(-len(data) % unit)


def terminated(text):
    return (text.encode(errors="surrogateescape") if isinstance(text, str) else text) + b"\0"


def id_bytes(build_id):
    return bytes.fromhex(build_id) if isinstance(build_id, str) else build_id


def zstd_pieces(runs):
    """One zstd stream, flushed after each run as perf does it."""
    class Buffer(ctypes.Structure):
        _fields_ = [("bytes", ctypes.c_char_p), ("size", ctypes.c_size_t), ("position", ctypes.c_size_t)]

    zstd = ctypes.CDLL("libzstd.so.1")
    zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
    context = ctypes.c_void_p(zstd.ZSTD_createCCtx())
    pieces = []
    for run in runs:
        room = ctypes.create_string_buffer(len(run) + len(run) // 64 + 1024)
        out = Buffer(ctypes.cast(room, ctypes.c_char_p), len(room))
        source = Buffer(run, len(run))
        assert not zstd.ZSTD_compressStream2(context, ctypes.byref(out), ctypes.byref(source), 1)
        pieces.append(room.raw[:out.position])
    zstd.ZSTD_freeCCtx(context)
    return pieces


@dataclass(eq=False)
class Event:
    name: str
    ids: list
    attr: dict

    @property
    def id(self):
        return self.ids[0] if self.ids else 0


@dataclass
class Entry:
    type: int
    misc: int
    body: object  # bytes, or a function of no arguments that gives them
    where: dict = field(default_factory=dict)
    payload: bytes = b""


class Encoder:
    """The base of builder.Recording, which fills it."""

    def __init__(self, big_endian, attr_size):
        self.big_endian, self.attr_size = big_endian, attr_size
        self.events, self.entries, self.groups, self.features = [], [], [], {}
        self.spans = []  # after writing a plain file or pipe: (type, start, end) of each record

    def pack(self, layout, *values):
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *(value % 2**64 for value in values))

    def string(self, text):
        """As in a feature."""
        data = padded(terminated(text), 64)
        return self.pack("I", len(data)) + data

    def strings(self, texts):
        return self.pack("I", len(texts)) + b"".join(map(self.string, texts))

    def bit_fields(self, widths, values):
        word = position = 0
        for name, width in widths.items():
            word |= int(values.get(name, 0)) << (64 - position - width if self.big_endian else position)
            position += width
        return word

    def frame(self, kind, misc, body):
        return self.pack("IHH", RECORDS.get(kind, kind), misc, 8 + len(body)) + body

    # Samples

    def callchain(self, values):
        chain = values.get("callchain")
        if chain is None:
            chain, context = [], None
            for address in [values["ip"], *values.get("callers", ())]:
                wanted = CONTEXT_KERNEL if address >> 63 else CONTEXT_USER
                chain += [address] if wanted == context else [wanted, address]
                context = wanted
        if "deferred" in values:
            chain = [*chain, CONTEXT_USER_DEFERRED, values["deferred"]]
        return self.words(len(chain), *chain)

    def counters(self, values):
        layout, first = values["event"].attr["read_format"], self.events.index(values["event"])
        read = values.get("read", [0])
        rows = []
        for index, counter in enumerate(read if isinstance(read, list) else [read]):
            value, owner = counter if isinstance(counter, tuple) else (counter, self.events[first + index].id)
            rows += [value] + [owner] * bool(layout & READ_ID) + [0] * bool(layout & READ_LOST)
        times = [values.get(name, 0) for name, bit in (("enabled", 1), ("running", 2)) if layout & bit]
        return self.words(index + 1, *times, *rows) if layout & READ_GROUP else self.words(
            rows[0], *times, *rows[1:])

    def branch_stack(self, values):
        kinds, entries = values["event"].attr["branch_sample_type"], values.get("branches", ())
        words = [len(entries)] + [values.get("hw_index", 0)] * bool(kinds & BRANCH_HW_INDEX)
        for source, target, *flags in entries:
            words += [source, target, self.bit_fields(BRANCH_FLAGS, *flags or [{}])]
        if kinds & BRANCH_COUNTERS:
            words += values.get("branch_counters", [0] * len(entries))
        return self.words(*words)

    def registers(self, values, name, member):
        if name not in values:
            return self.words(0)
        mask = values["event"].attr.get(member, 0)
        return self.words(values.get("regs_abi", 2),
                          *(values[name].get(bit, 0) for bit in range(64) if mask >> bit & 1))

    def user_stack(self, values):
        if "stack" not in values:
            return self.words(0)
        room = values.get("stack_requested", values["event"].attr["sample_stack_user"])
        stack = values["stack"][:room]
        return self.words(room) + stack.ljust(room, b"\0") + self.words(len(stack))

    def sample_fields(self, values):
        def word(name, default=0):
            return lambda: self.words(values.get(name, default))

        def sized(layout, data):
            data = padded(bytes(struct.calcsize(layout)) + data)[struct.calcsize(layout):]
            return self.pack(layout, len(data)) + data

        def weight():
            parts = values.get("weight", 0)
            return self.words(parts if isinstance(parts, int) else parts[0] | parts[1] << 32 | parts[2] << 48)

        layout = (
            (IDENTIFIER, word("id")), (IP, word("ip")),
            (TID, lambda: self.pack("ii", values["pid"], values["tid"])),
            (TIME, word("time")), (ADDR, word("addr")), (ID, word("id")), (STREAM_ID, word("stream_id")),
            (CPU, lambda: self.pack("iI", values["cpu"], 0)), (PERIOD, word("period", 1)),
            (READ, lambda: self.counters(values)), (CALLCHAIN, lambda: self.callchain(values)),
            (RAW, lambda: sized("I", values.get("raw", b""))),
            (BRANCH_STACK, lambda: self.branch_stack(values)),
            (REGS_USER, lambda: self.registers(values, "regs", "sample_regs_user")),
            (STACK_USER, lambda: self.user_stack(values)), (WEIGHT | WEIGHT_STRUCT, weight),
            (DATA_SRC, word("data_src")), (TRANSACTION, word("transaction")),
            (REGS_INTR, lambda: self.registers(values, "intr_regs", "sample_regs_intr")),
            (PHYS_ADDR, word("phys_addr")), (CGROUP, word("cgroup")),
            (DATA_PAGE_SIZE, word("data_page_size")), (CODE_PAGE_SIZE, word("code_page_size")),
            (AUX, lambda: sized("Q", values.get("aux", b""))))
        return [encode() for bit, encode in layout if values["event"].attr["sample_type"] & bit]

    # Writing

    def sample_id(self, where):
        attr, owner = where["event"].attr, self.words(where["id"])
        layout = ((TID, self.pack("ii", where["pid"], where["tid"])), (TIME, self.words(where["time"])),
                  (ID, owner), (STREAM_ID, owner), (CPU, self.pack("iI", where["cpu"], 0)),
                  (IDENTIFIER, owner))
        return b"".join(data for bit, data in layout if attr["sample_type"] & bit and attr["sample_id_all"])

    def encode(self, entry):
        body = entry.body() if callable(entry.body) else entry.body
        if not entry.type:
            return body
        has_id = entry.where and entry.type != RECORDS["SAMPLE"]
        trailer = self.sample_id(entry.where) if has_id else b""
        return self.frame(entry.type, entry.misc, padded(body) + trailer) + entry.payload

    def attr_bytes(self, event):
        values = dict(size=self.attr_size, flags=self.bit_fields(ATTR_FLAGS, event.attr)) | event.attr
        data = self.pack("".join(ATTR_FIELDS.values()), *(values.get(name, 0) for name in ATTR_FIELDS))
        return data[:self.attr_size].ljust(self.attr_size, b"\0")

    def all_features(self, compress, threads):
        derived = {}
        if all(event.name is not None for event in self.events):
            derived["EVENT_DESC"] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr_bytes(event) + self.pack("I", len(event.ids)) + self.string(event.name)
                + self.words(*event.ids) for event in self.events)
        if self.groups:
            derived["GROUP_DESC"] = self.pack("I", len(self.groups)) + b"".join(self.groups)
        if compress:
            derived["COMPRESSED"] = self.pack("5I", 0, 1, 1, 1, 1 << 20)
        if threads:
            derived["DIR_FORMAT"] = self.words(1)
        numbered = {FEATURES[name]: data for name, data in derived.items()}
        return dict(sorted((numbered | self.features).items()))

    def compressed(self, records, version, piece):
        """Runs of the kernel's records, cut into pieces with no regard for where records end."""
        runs, layout = [], []
        for kind, data in records:
            if not 0 < kind < RECORDS["ATTR"]:
                layout.append(data)
            elif layout and isinstance(layout[-1], list):
                layout[-1].append(data)
            else:
                layout.append([data])
        for index, part in enumerate(layout):
            if isinstance(part, list):
                whole = b"".join(part)
                layout[index] = range(len(runs), len(runs) + -(-len(whole) // piece))
                runs += [whole[at:at + piece] for at in range(0, len(whole), piece)]
        framed = [self.frame("COMPRESSED", 0, data) if version == 1
                  else self.frame("COMPRESSED2", 0, self.words(len(data)) + padded(data))
                  for data in zstd_pieces(runs)]
        return b"".join(part if isinstance(part, bytes) else b"".join(framed[part.start:part.stop])
                        for part in layout)

    def body(self, entries, start, compress, piece):
        records = [(entry.type, self.encode(entry)) for entry in entries]
        if compress:
            return self.compressed(records, compress, piece)
        self.spans = []
        for kind, data in records:
            self.spans.append((kind, start, start + len(data)))
            start += len(data)
        return b"".join(data for _, data in records)

    def pipe_header(self, features):
        parts = [self.words(0x32454c4946524550, 16)]
        parts += [self.frame("ATTR", 0, self.attr_bytes(event) + self.words(*event.ids))
                  for event in self.events]
        parts += [self.frame("FEATURE", 0, self.words(number) + padded(data))
                  for number, data in features.items() if number > FEATURES["BUILD_ID"]]
        if tracing := padded(features.get(FEATURES["TRACING_DATA"], b"")):
            parts += [self.frame("TRACING_DATA", 0, self.pack("II", len(tracing), 0)), tracing]
        return b"".join(parts) + features.get(FEATURES["BUILD_ID"], b"")

    def to_bytes(self, pipe=False, compress=0, unfinished=False, piece=1001, threads=0):
        """COMPRESS is 1 or 2, for the record types; each holds PIECE bytes. UNFINISHED leaves the
        file as a killed recorder does. With THREADS, this is a directory's first file."""
        features = self.all_features(compress, threads)
        entries = [entry for entry in self.entries if not threads or not entry.where.get("time")]
        if pipe:
            header = self.pipe_header(features)
            return header + self.body(entries, len(header), compress, piece)

        ids, attrs = bytearray(), bytearray()
        for event in self.events:
            attrs += self.attr_bytes(event) + self.words(104 + len(ids), 8 * len(event.ids))
            ids += self.words(*event.ids)
        start = 104 + len(ids) + len(attrs)
        data = self.body(entries, start, compress, piece)
        bits = sum(1 << number for number in features)
        header = self.words(0x32454c4946524550, 104, self.attr_size + 16, 104 + len(ids), len(attrs), start,
                            0 if unfinished else len(data), 0, 0, *(bits >> 64 * word for word in range(4)))
        table = sections = b""
        for section in () if unfinished else features.values():
            table += self.words(start + len(data) + 16 * len(features) + len(sections), len(section))
            sections += section
        return header + ids + attrs + data + table + sections

    def write(self, path="perf.data", threads=0, **form):
        """See to_bytes. THREADS makes a directory, with each CPU's records in one of so many files."""
        path = Path(path)
        if not threads:
            path.write_bytes(self.to_bytes(**form))
            return path
        path.mkdir()
        (path / "data").write_bytes(self.to_bytes(threads=threads, **form))
        for index in range(threads):
            own = [entry for entry in self.entries
                   if entry.where.get("time") and entry.where["cpu"] % threads == index]
            (path / f"data.{index}").write_bytes(
                self.body(own, 0, form.get("compress"), form.get("piece", 1001)))
        return path
