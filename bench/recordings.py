"""The benchmarks' recordings. Each is made when first needed, of processes that we start, and kept."""
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench/workloads"
DWARF = ["--call-graph", "dwarf"]


def node(seconds: int) -> list[str]:
    return ["node", "--perf-basic-prof", "--no-logfile-per-isolate", f"{WORKLOADS}/serve.js", str(seconds)]


def python(seconds: int) -> list[str]:
    return [sys.executable, f"{WORKLOADS}/interpret.py", str(seconds)]


def repeated(count: int, *command: str) -> list[str]:
    return ["bash", "-c", f'for _ in $(seq {count}); do "$@" >/dev/null; done', "bash", *command]


SMALL_UNIT = ["gcc", "-O2", "-g", "-o", "unit", f"{ROOT}/demo/branches/sieve.c"]
LARGE_UNIT = ["g++", "-O2", "-g", "-S", "-o", "/dev/null",
              f"{WORKLOADS}/templates.cc"]
SORT = ["sort", f"{ROOT}/COPYING"]

# perf record's flags, and the command.
RECIPES = {
    "flat": (["-F", "50000"], python(20)),
    "deep": (["-g", "-F", "20000"], node(20)),
    "dwarf": ([*DWARF, "-F", "2000"], python(20)),
    "dwarf-z": ([*DWARF, "-z", "-F", "2000"], python(20)),
    "build": ([*DWARF, "-F", "2000"], repeated(200, *SMALL_UNIT)),
    "templates": ([*DWARF, "-F", "2000"], repeated(2, *LARGE_UNIT)),
    "faults": (["-e", "page-faults:u", "-c", "1"], ["python3-dbg", f"{WORKLOADS}/allocate.py"]),
    "deep-5M": (["-g", "-F", "50000"], node(115)),
    "deep-10M": (["-g", "-F", "50000"], node(230)),
    "dwarf-3GB": ([*DWARF, "-F", "10000"], python(40)),
    "processes-1k": ([*DWARF, "-F", "2000"], repeated(1000, *SORT)),
    "processes-10k": ([*DWARF, "-F", "2000"], repeated(10000, *SORT)),
}


class Recordings:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.cache_flags = ["--buildid-dir", str(self.folder / "buildid")]

    def path(self, name: str) -> Path:
        path = self.folder / f"{name}.data"
        if not path.exists():
            print(f"recording {path.name}", file=sys.stderr, flush=True)
            draft = path.with_suffix(".part")
            subprocess.run(self.command(name, draft), cwd=self.folder, stdout=subprocess.DEVNULL, check=True,
                           env={**os.environ, "PYTHONPATH": f"{ROOT}/tests"})
            draft.rename(path)
        return path

    def command(self, name: str, output: Path) -> list[str]:
        if name == "trace":  # synthetic: a single-stepped loop, replayed
            return [sys.executable, "-B", "-m", "stepper", "trace", str(output), "loop", "--per-cpu",
                    "--replay", "lap", "10000000"]
        flags, workload = RECIPES[name]
        event = [] if "-e" in flags else ["-e", "cpu-clock"]
        return ["perf", *self.cache_flags, "record", "-q", *event, "-m", "1024", *flags,
                "-o", str(output), "--", *workload]

    def words(self, name: str, command: str) -> list[str]:
        """A command line for perf or perfdrill, without the program."""
        return [*self.cache_flags, *command.split(), "-i", str(self.path(name))]
