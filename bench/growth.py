"""How time and memory follow the input's size and the number of workers."""
import subprocess

from bench.batch import TABLE
from bench.measure import Bench, heading, megabytes, once, row, typical

PAIRS = [("deep", "deep-10M"), ("dwarf", "dwarf-3GB"), ("processes-1k", "processes-10k")]


def growth(bench: Bench) -> None:
    heading("Recording", "Size", "Time", "Input grew", "Time grew", "Memory", "Of the file")
    for small, large in PAIRS:
        sizes = [megabytes(bench.recordings.path(name)) for name in (small, large)]
        costs = [typical([bench.tool, *bench.recordings.words(name, TABLE)], runs=3)
                 for name in (small, large)]
        larger, slower = sizes[1] / sizes[0], costs[1].seconds / costs[0].seconds
        share = costs[1].megabytes / sizes[1]
        row(large, f"{sizes[1]:.0f} MB", f"{costs[1].seconds:.2f} s", f"{larger:.1f}x", f"{slower:.1f}x",
            f"{costs[1].megabytes:.0f} MB", f"{share:.0%}", holds=slower <= larger and share < 0.5)

    heading("Through a pipe, with 1 GB of address space", "Time", "Memory")
    capped = ["bash", "-c", 'ulimit -v 1048576 && exec "$@"', "bash", bench.tool]
    with subprocess.Popen(["cat", bench.recordings.path("dwarf-3GB")], stdout=subprocess.PIPE) as cat:
        cost = once([*capped, *bench.recordings.cache_flags, *TABLE.split(), "-i", "-"], stdin=cat.stdout)
    row("dwarf-3GB", f"{cost.seconds:.2f} s", f"{cost.megabytes:.0f} MB", holds=True)


def workers(bench: Bench) -> None:
    heading("Job", "One worker", "Two", "Gain", "Goal")
    for job, name in (("children", "deep"), ("dwarf", "dwarf")):
        one, two = (typical([bench.tool, *bench.recordings.words(name, f"{TABLE} --workers {count}")], runs=9)
                    for count in (1, 2))
        gain = one.seconds / two.seconds
        row(job, f"{one.seconds:.2f} s", f"{two.seconds:.2f} s", f"{gain:.2f}x", "1.6x", holds=gain >= 1.6)
