"""Adds synthetic tracepoints and `perf stat` records to a Recording of builder.py.

    tracing = Tracing(data)
    wakeup = tracing.event("sched:wakeup", ["char comm[16]", "int pid"], '"%s/%d", REC->comm, REC->pid')
    tracing.sample(wakeup, b"init", 1)
"""
import re
import struct

from .builder import CPU, RAW, terminated

LAYOUTS = {"char": "b", "u8": "B", "short": "h", "u16": "H", "int": "i", "u32": "I", "long": "q", "u64": "Q"}
COMMON = ["u16 common_type", "u8 common_flags", "u8 common_preempt_count", "int common_pid"]


def layout_of(declaration):
    """A field's layout for `struct`. Arrays are given as bytes; `__data_loc char[] NAME` is a string."""
    if declaration.startswith("__data_loc"):
        return "I"
    layout = LAYOUTS[declaration.split()[0]]
    count = re.search(r"\[(\d+)]", declaration)
    return f"{int(count[1]) * struct.calcsize(layout)}s" if count else layout


class Tracing:
    def __init__(self, data, strings=""):
        self.data, self.strings, self.formats, self.fields = data, strings, [], {}

    def event(self, name, fields, printed, extra=0, edit=lambda text: text):
        """PRINTED is the `print fmt`. EDIT may damage the format's text."""
        number = 300 + len(self.formats)
        lines, offset = [f"name: {name.split(':')[1]}", f"ID: {number}", "format:"], 0
        for declaration in COMMON + fields:
            layout = layout_of(declaration)
            size = struct.calcsize(layout)
            signed = int(layout in "bhiq")
            lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};")
            lines += [""] * (declaration == COMMON[-1])
            offset += size
        self.formats.append((name.split(":")[0], edit("\n".join([*lines, "", f"print fmt: {printed}", ""]))))
        self.data.feature("TRACING_DATA", self.tracing_data())
        event = self.data.event(name, RAW | CPU | extra, type=2, config=number)
        self.fields[event] = COMMON + fields
        return event

    def sample(self, event, *values, pid=10, flags=1, **where):
        layouts = list(map(layout_of, self.fields[event]))
        values, tail = [event.attr["config"], flags, 2, pid, *values], b""
        for index, declaration in enumerate(self.fields[event]):
            if declaration.startswith("__data_loc") and isinstance(values[index], bytes):
                start = struct.calcsize("=" + "".join(layouts)) + len(tail)
                tail += terminated(values[index])
                values[index] = len(values[index]) + 1 << 16 | start
        self.data.sample(event=event, raw=self.data.pack("".join(layouts), *values) + tail, pid=pid, **where)

    def tracing_data(self):
        def sized(layout, text):
            return self.data.pack(layout, len(text.encode())) + text.encode()

        page = "".join(f"\tfield: {name};\toffset:{8 * index};\tsize:8;\tsigned:0;\n"
                       for index, name in enumerate(["u64 timestamp", "local_t commit", "char data"]))
        systems = b"".join(terminated(system) + self.data.pack("I", 1) + sized("Q", text)
                           for system, text in self.formats)
        return (b"\x17\x08\x44tracing0.6\0" + self.data.pack("?BI", self.data.big_endian, 8, 4096) +
                b"header_page\0" + sized("Q", page) + b"header_event\0" + sized("Q", "") +
                self.data.pack("II", 0, len(self.formats)) + systems +
                sized("I", "") + sized("I", self.strings) + sized("Q", ""))


def start_stat(data, cpus, threads, scale=True):
    """The records that open a `perf stat record` file. -1 stands for any CPU or thread."""
    data.feature("STAT", b"")
    data.record("THREAD_MAP", data.words(len(threads)) + b"".join(data.words(t) + bytes(16) for t in threads))
    data.record("CPU_MAP", data.pack(f"HH{len(cpus)}h", 0, len(cpus), *cpus))
    data.record("STAT_CONFIG", data.words(3, 0, 0, 1, 0, 2, scale))


def stat_round(data, time, counts):
    """COUNTS holds (event, CPU's index, thread's index, value, time enabled, time running)."""
    for event, cpu, thread, *values in counts:
        data.record("STAT", data.words(event.id) + data.pack("II", cpu, thread) + data.words(*values))
    data.record("STAT_ROUND", data.words(0, time))
