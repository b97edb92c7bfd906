"""Compiled programs whose sources mark places with MARK(name), and synthetic samples at those places."""
import os
import subprocess
from pathlib import Path

from support.builder import Recording
from support.perf_format import CALLCHAIN
from support.tool import need_programs

# Tests have an empty home, where rustup would find no compiler.
RUSTUP = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))}
PRELUDE = """#define MARK(name) __asm__ volatile("mark_" #name ": nop; nop" ::: "memory")
#define REAL __attribute__((noinline))
#define INLINED __attribute__((always_inline))
#line 1
"""


def build(compiler, sources, *flags, name="prog"):
    """SOURCES maps file names to their text. Of Rust's, the first names the others."""
    need_programs(compiler, "nm", "readelf")
    for path, text in sources.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text if compiler == "rustc" else PRELUDE + text)
    Path(name).parent.mkdir(exist_ok=True)
    units = [path for path in sources if not path.endswith(".h")][:1 if compiler == "rustc" else None]
    subprocess.run([compiler, *flags, "-o", name, *units], check=True, env={**os.environ, **RUSTUP})
    return name


def layout(binary):
    """Its symbols' addresses, and its code's mapping as Recording.mmap takes it."""
    def words(*command):
        return [line.split() for line in subprocess.check_output([*command, binary], text=True).splitlines()]

    symbols = {row[-1]: int(row[0], 16) for row in words("nm") if len(row) == 3}
    code = next(row for row in words("readelf", "-lW") if row[:1] == ["LOAD"] and "E" in row[6:])
    offset, start, size = (int(code[column], 16) for column in (1, 2, 4))
    return symbols, (start, size, str(Path(binary).resolve()), offset)


def record(binary, stacks, path="perf.data", fields=CALLCHAIN):
    """STACKS maps "outer;inner" marks to numbers of samples. A caller's mark follows its call."""
    symbols, mapping = layout(binary)
    data = Recording()
    data.event("cycles", fields)
    data.comm(10, "prog")
    data.mmap(10, *mapping)
    for stack, count in stacks.items():
        *callers, leaf = (symbols[f"mark_{mark}"] for mark in stack.split(";"))
        data.sample(leaf + 1, callers=callers[::-1], count=count, period=1)
    data.write(path)
    return path
