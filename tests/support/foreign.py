"""Writes other tools' profiles, all synthetic: pprof and V8's .cpuprofile."""
import gzip
import json
from pathlib import Path


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    out = bytearray()
    while value > 0x7f:
        out.append(value & 0x7f | 0x80)
        value >>= 7
    return bytes([*out, value])


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def fields(*values: int | bytes) -> bytes:
    """Numbered from 1; zeros are left out, as writers do."""
    return b"".join(field(number, value) for number, value in enumerate(values, 1) if value)


class Pprof:
    """A frame is a function's name, or a location's id. Stacks go from the root to the leaf."""

    def __init__(self, *types: str, packed: bool = True) -> None:
        self.strings = {"": 0}
        self.ids: dict[object, int] = {}
        self.packed = packed
        self.parts = [field(1, fields(*map(self.string, name.split("/"))))
                      for name in types or ("samples/count", "cpu/nanoseconds")]

    def string(self, text: str) -> int:
        return self.strings.setdefault(text, len(self.strings))

    def add(self, number: int, key: object, *values: int | bytes, more: bytes = b"") -> int:
        if key not in self.ids:
            self.ids[key] = len(self.ids) + 1
            self.parts.append(field(number, fields(self.ids[key], *values) + more))
        return self.ids[key]

    def set(self, number: int, value: int | str | bytes) -> None:
        self.parts.append(field(number, self.string(value) if isinstance(value, str) else value))

    def mapping(self, path: str, start: int = 0, end: int = 0, offset: int = 0, build_id: str = "") -> int:
        return self.add(3, (path, start), start, end, offset, self.string(path), self.string(build_id))

    def function(self, name: str, path: str = "", first_line: int = 0, linkage: str = "") -> int:
        return self.add(5, ("function", name, path, first_line), self.string(name), self.string(linkage),
                        self.string(path), first_line)

    def location(self, *lines: tuple[int, int], mapping: int = 0, address: int = 0) -> int:
        """LINES are pairs of a function and a line, from the innermost inlined one."""
        return self.add(4, (lines, mapping, address), mapping, address,
                        more=b"".join(field(4, fields(*line)) for line in lines))

    def numbers(self, number: int, values: list[int]) -> bytes:
        if self.packed:
            return field(number, b"".join(map(varint, values)))
        return b"".join(field(number, value) for value in values)

    def sample(self, stack: list, *values: int, **labels: int | str) -> None:
        ids = [self.location((self.function(frame), 0)) if isinstance(frame, str) else frame
               for frame in reversed(stack)]
        tags = [fields(self.string(key), *([self.string(value)] if isinstance(value, str) else [0, value]))
                for key, value in labels.items()]
        self.parts.append(field(2, self.numbers(1, ids) + self.numbers(2, list(values)) +
                                b"".join(field(3, tag) for tag in tags)))

    def plain(self) -> bytes:
        return b"".join([*self.parts, *(field(6, text.encode()) for text in self.strings)])

    def write(self, path: str | Path = "cpu.pprof") -> str:
        Path(path).write_bytes(gzip.compress(self.plain(), 1))
        return str(path)


def service(packed: bool = True) -> Pprof:
    """Ten samples of 10 ms, with lines, an inlined function, recursion and labels."""
    profile = Pprof(packed=packed)
    app = profile.mapping("/opt/app", 0x400000, 0x500000)
    main, parse, skip = (profile.function(name, "/src/app.go", line)
                         for name, line in (("main.main", 5), ("main.parse", 20), ("main.skip", 40)))
    top = profile.location((main, 7), mapping=app, address=0x401010)
    again = profile.location((parse, 30), mapping=app, address=0x402080)
    inlined = profile.location((skip, 42), (parse, 22), mapping=app, address=0x402010)
    own = profile.location((parse, 25), mapping=app, address=0x402040)
    profile.sample([top, inlined], 5, 50_000_000, route="/search", tenant="a")
    profile.sample([top, again, own], 3, 30_000_000, tenant="b", route="/search")
    profile.sample([top, own], 1, 10_000_000, route="/login")
    profile.sample([top], 1, 10_000_000)
    profile.set(10, 2_000_000_000)
    profile.set(13, "a synthetic profile")
    return profile


def v8_node(number: int, name: str, line: int = -1, children: tuple[int, ...] = (), **more: object) -> dict:
    frame = {"functionName": name, "url": "file:///srv/my%20app.js" if line >= 0 else "", "lineNumber": line,
             "columnNumber": 0 if line >= 0 else -1, "scriptId": "1"}
    return {"id": number, "callFrame": frame, "children": children, **more}


def v8_profile(**changes: object) -> bytes:
    """Five samples, of which two come out of order, over 1,400 microseconds."""
    ticks = [{"line": 12, "ticks": 2}, {"line": 14, "ticks": 1}]
    nodes = [v8_node(1, "(root)", children=(2, 5)), v8_node(2, "", 0, (3, 4)),
             v8_node(3, "work", 9, hitCount=3, positionTicks=ticks), v8_node(4, "", 19, hitCount=1),
             v8_node(5, "(garbage collector)", hitCount=1)]
    return json.dumps({"nodes": nodes, "startTime": 1_000_000, "endTime": 1_001_500,
                       "samples": [3, 3, 5, 4, 3],
                       "timeDeltas": [100, 100, 500, -300, 600], **changes}, indent=1).encode()
