"""Text output, beside perf and samply."""
import re
import shutil
import subprocess

from bench.measure import Bench, heading, once, row, typical

TABLE = "report --stdio --no-inline -g none"
JOBS = [  # name, recording, command, goal
    ("flat", "flat", "report --stdio", 16),
    ("self", "deep", f"{TABLE} --no-children", 11),
    ("children", "deep", TABLE, 55),
    ("graphs", "deep", "report --stdio --no-inline", 140),
    ("script", "deep", "script --no-inline", 22),
    ("dwarf", "dwarf", TABLE, 24),
    ("inlines", "dwarf", "report --stdio -g none", 60),
    ("compressed", "dwarf-z", TABLE, 12),
    ("processes", "build", TABLE, 15),
    ("templates", "templates", TABLE, 14),
    ("annotate", "flat", "annotate --stdio2 _PyEval_EvalFrameDefault", 10),
]


def race(bench: Bench, jobs: list[tuple[str, str, str, int]]) -> None:
    heading("Job", "perfdrill", "perf", "Speed", "Goal", "Memory", "perf's")
    for name, recording, command, goal in jobs:
        words = bench.recordings.words(recording, command)
        ours = typical([bench.tool, *words])
        theirs = [once([perf, *words]) for perf in bench.perfs]
        seconds, leanest = min(cost.seconds for cost in theirs), min(cost.megabytes for cost in theirs)
        speed = seconds / ours.seconds
        row(name, f"{ours.seconds:.2f} s", f"{seconds:.2f} s", f"{speed:.1f}x", f"{goal}x",
            f"{ours.megabytes:.0f} MB", f"{leanest:.0f} MB",
            holds=speed >= goal and ours.megabytes <= leanest)


def jobs(bench: Bench) -> None:
    race(bench, JOBS)


def own_code(bench: Bench) -> None:
    heading("Recording", "With inlines, user CPU", "With --own-code", "Ratio", "Goal")
    words = [bench.tool, *bench.recordings.words("templates", "report --stdio -g none")]
    plain, own = typical(words).user_seconds, typical([*words, "--own-code"]).user_seconds
    row("templates", f"{plain:.2f} s", f"{own:.2f} s", f"{own / plain:.2f}x", "1.5x",
        holds=own <= 1.5 * plain)


def named_share(command: list[str]) -> float | None:
    """The percentage of samples with a type, or None for a perf that lacks the key."""
    done = subprocess.run(command, capture_output=True, text=True)
    untyped = re.findall(r"([\d.]+)% +\((?:unknown|stack \w+)\)", done.stdout)
    return 100 - sum(map(float, untyped)) if "Data Type" in done.stdout else None


def data(bench: Bench) -> None:
    heading("Recording", "Plain, user CPU", "Split by a value", "Ratio", "Goal")
    words = [bench.tool, *bench.recordings.words("dwarf", "report --stdio -g none")]
    plain, split = typical(words).user_seconds, typical([*words, "-s", "sym,value:nargs"]).user_seconds
    row("dwarf", f"{plain:.2f} s", f"{split:.2f} s", f"{split / plain:.2f}x", "2x", holds=split <= 2 * plain)
    if not shutil.which("python3-dbg"):
        print("\npython3-dbg is not on PATH; types skipped.")
        return
    heading("Types beside", "Named", "By perf", "perfdrill", "perf", "Speed", "Goal")
    words = bench.recordings.words("faults", "report --stdio -s type")
    named, ours = named_share([bench.tool, *words]) or 0, typical([bench.tool, *words]).seconds
    for perf in bench.perfs:
        if (by_perf := named_share([perf, *words])) is not None:
            theirs = once([perf, *words]).seconds
            row(perf, f"{named:.1f}%", f"{by_perf:.1f}%", f"{ours:.2f} s", f"{theirs:.2f} s",
                f"{theirs / ours:.1f}x", "10x", holds=named >= by_perf and theirs >= 10 * ours)


def trace(bench: Bench) -> None:
    race(bench, [("call trace (synthetic)", "trace", "script --call-trace", 3)])


def samply(bench: Bench) -> None:
    if not shutil.which("samply"):
        print("\nsamply is not on PATH; skipped.")
        return
    heading("Recording", "perfdrill", "samply import", "Speed", "Goal")
    for name in ("flat", "deep", "dwarf", "build"):
        ours = typical([bench.tool, *bench.recordings.words(name, TABLE)])
        theirs = typical(["samply", "import", "--save-only", "-o", f"{bench.recordings.folder}/samply.json",
                          str(bench.recordings.path(name))], runs=3)
        speed = theirs.seconds / ours.seconds
        row(name, f"{ours.seconds:.2f} s", f"{theirs.seconds:.2f} s", f"{speed:.1f}x", "3x", holds=speed >= 3)
