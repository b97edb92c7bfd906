"""Measures perfdrill beside perf, on recordings that it makes, and prints Markdown tables.

All parts take about half an hour and 10 GB of disk the first time. Run it on an idle machine.
"""
import argparse
from pathlib import Path

from bench import batch, explorer, growth, imports, live, sizes, verdicts, waiting
from bench.measure import Bench
from bench.recordings import ROOT, Recordings

PARTS = {
    "jobs": batch.jobs,
    "own-code": batch.own_code,
    "data": batch.data,
    "samply": batch.samply,
    "trace": batch.trace,
    "pprof": imports.pprof,
    "switches": waiting.switches,
    "verdicts": verdicts.verdicts,
    "workers": growth.workers,
    "growth": growth.growth,
    "packed": sizes.packed,
    "first-line": sizes.first_line,
    "merged": sizes.merged,
    "deep-stacks": sizes.deep_stacks,
    "unfolded": sizes.unfolded,
    "explorer": explorer.large_recording,
    "live": live.following,
    "browsers": explorer.beside_perf,
}

parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
parser.add_argument("--folder", type=Path, default=ROOT / "build/bench", help="where recordings are kept")
parser.add_argument("--perf", action="append", default=["perf"], help="another perf; the best one counts")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"there is no part {unknown.pop()}")
bench = Bench(str(ROOT / "build/perfdrill"), arguments.perf, Recordings(arguments.folder))
for part in arguments.parts or PARTS:
    PARTS[part](bench)
