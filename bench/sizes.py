"""Inputs that are large in one way each: the file, its binary, their number, or their stacks."""
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.batch import TABLE
from bench.measure import Bench, Cost, heading, megabytes, once, row, typical
from bench.recordings import WORKLOADS

DWARF_MEGABYTES, MERGED, STACKS = 381, 250, 500_000


def best_perf(bench: Bench, words: list[str]) -> Cost:
    costs = [once([perf, *words]) for perf in bench.perfs]
    return Cost(min(cost.seconds for cost in costs), min(cost.megabytes for cost in costs))


def shown(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def record(bench: Bench, name: str, flags: str, *command: str | Path) -> Path:
    path = bench.recordings.folder / f"{name}.data"
    if not path.exists():
        draft = path.with_suffix(".part")
        subprocess.run(["perf", "record", "-q", "-N", "-e", "cpu-clock:u", *flags.split(), "-o", draft, "--",
                        *command], check=True)
        draft.rename(path)
    return path


def packed(bench: Bench) -> None:
    """One workload, recorded plain and with -z. Bare zstd unpacks the plain file at perf's level."""
    plain = bench.recordings.path("dwarf")
    base = typical([bench.tool, *bench.recordings.words("dwarf", TABLE)]).seconds
    floor = base
    heading(f"{megabytes(plain):.0f} MB of stack dumps", "perfdrill", "perf", "Goal")
    theirs = best_perf(bench, bench.recordings.words("dwarf", TABLE))
    row("Plain", f"{base:.2f} s", f"{theirs.seconds:.1f} s", "")
    if shutil.which("zstd"):
        bare = plain.with_suffix(".zst")
        if not bare.exists():
            subprocess.run(["zstd", "-q1", plain, "-o", bare], check=True)
        unpacking = typical(["zstd", "-t", str(bare)]).seconds
        floor = max(base, unpacking)
        row("`zstd -t` alone", f"{unpacking:.2f} s", "", "")
    words = bench.recordings.words("dwarf-z", TABLE)
    piped = ["bash", "-c", 'cat "$0" | "$@" -i -', str(plain), bench.tool, *bench.recordings.cache_flags,
             *TABLE.split()]
    for name, command, perf in (("With -z", [bench.tool, *words], f"{best_perf(bench, words).seconds:.1f} s"),
                                ("Piped", piped, "")):
        seconds = typical(["env", "TMPDIR=/nonexistent", *command]).seconds  # it needs no temporary file
        row(name, f"{seconds:.2f} s", perf, f"{1.5 * floor:.2f} s", holds=seconds <= 1.5 * floor)


def huge_binary(bench: Bench) -> Path:
    """Synthetic: a short loop, and one unit of C++ types linked in again and again."""
    program = bench.recordings.folder / "huge"
    if not program.exists():
        unit = program.with_suffix(".o")
        subprocess.run(["g++", "-g", "-fno-eliminate-unused-debug-types", "-c", "-o", unit,
                        WORKLOADS / "types.cc"], check=True)
        sizes = subprocess.check_output(["size", "-A", unit], text=True).splitlines()
        each = next(int(line.split()[1]) for line in sizes if line.startswith(".debug_info"))
        subprocess.run(["g++", "-O1", "-g", "-o", program, *[unit] * ((DWARF_MEGABYTES << 20) // each),
                        "-x", "c", WORKLOADS / "recursion.c"], check=True)
    return program


def first_line(bench: Bench) -> None:
    program = huge_binary(bench)
    words = ["report", "--stdio", "-s", "srcline", "-i",
             str(record(bench, "huge", "-c 10000000", program, "1", "100"))]
    ours = typical([bench.tool, *words])
    heading("First source line", "perfdrill", "perf", "Goal")
    row(f"A binary of {megabytes(program):.0f} MB (synthetic)", shown(ours), shown(best_perf(bench, words)),
        "0.3 s, 100 MB", holds=ours.seconds <= 0.3 and ours.megabytes <= 100)


def merged(bench: Bench) -> None:
    first = record(bench, "short", "-g -F 999", "node", "-e",
                   "for (let i = 0; i < 1e6; i++) JSON.stringify([i, { a: i }])")
    with tempfile.TemporaryDirectory(dir=first.parent) as folder:
        copies = [word for n in range(MERGED) for word in ("-i", shutil.copy(first, f"{folder}/{n}.data"))]
        one = typical([bench.tool, *TABLE.split(), "-i", str(first)])
        many = typical([bench.tool, *TABLE.split(), *copies], runs=3)
    heading("Recordings of node", "One", f"{MERGED} merged", "Goal")
    row("Table", shown(one), shown(many), "twice the memory", holds=many.megabytes <= 2 * one.megabytes)


def deep_stacks(bench: Bench) -> None:
    """The kernel ends a chain at perf_event_max_stack, so these are stack dumps."""
    program = bench.recordings.folder / "recursion"
    if not program.exists():
        subprocess.run(["gcc", "-O1", "-g", "-o", program, WORKLOADS / "recursion.c"], check=True)
    path = record(bench, "recursion", "--call-graph dwarf,32768 -F 1000 -m 1024", program, "1000", "5000")
    words = [*TABLE.split(), "--max-stack", "2000", "-i", str(path)]
    ours, theirs = typical([bench.tool, *words]), best_perf(bench, words)
    heading("Stacks", "perfdrill", "perf", "Goal")
    row("1,000 frames deep", shown(ours), shown(theirs), "5x, in no more memory",
        holds=5 * ours.seconds <= theirs.seconds and ours.megabytes <= theirs.megabytes)


def unfolded(bench: Bench) -> None:
    path = bench.recordings.folder / f"{STACKS}.pprof"
    if not path.exists():
        once([sys.executable, "-m", "bench.imports", f"{path}.part", str(STACKS)])
        Path(f"{path}.part").rename(path)

    def after(*keys: str) -> Cost:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            typed = "".join(f"type {key}\nwait\n" for key in keys)
            Path(folder, "keys").write_text(f"size 200 50\nwait\n{typed}")
            return once(["env", "-C", folder, "PERFDRILL_SCRIPT=keys", bench.tool, "report", "--children",
                         "-i", str(path)])

    loaded, printed = after(), after("E", "p")
    heading(f"{STACKS:,} stacks (synthetic)", "Loaded", "After `E` and `p`", "Goal")
    row("Explorer", shown(loaded), shown(printed), "twice the memory",
        holds=printed.megabytes <= 2 * loaded.megabytes)
