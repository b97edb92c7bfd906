"""Loading context switches with their critical path, beside `perf sched timehist`. It needs root."""
import re
import subprocess
from pathlib import Path

from bench.measure import Bench, Cost, heading, once, row, typical
from bench.recordings import WORKLOADS

MILLION = 1_000_000


def record(bench: Bench, count: int) -> Path:
    folder = bench.recordings.folder
    path, program = folder / f"switches-{count}.data", folder / "switches"
    if not program.exists():
        subprocess.run(["gcc", "-O1", "-D_GNU_SOURCE", "-fno-omit-frame-pointer", "-pthread", "-o", program,
                        WORKLOADS / "switches.c"], check=True)
    if not path.exists():
        subprocess.run([bench.tool, "record", "--wall", "-g", "-q", "--no-open", "-o", path, "--", program,
                        str(count)], check=True)
    return path


def load(bench: Bench, count: int) -> tuple[int, Cost]:
    """The switches that were recorded, and the cost of a report of their critical path."""
    path = str(record(bench, count))
    counts = subprocess.check_output([bench.tool, "report", "--stats", "-i", path], text=True)
    found = re.search(r"sched_switch.* stats:\s+SAMPLE events:\s+(\d+)", counts)
    assert found, counts
    command = [bench.tool, "report", "--stdio", "--event", "critical-path", "-i", path]
    return int(found[1]), typical(command, 3)


def prints_stacks(perf: str, path: Path) -> bool:
    """An older perf prints none if any event lacks them, as wake-ups by interrupts do."""
    return b" <- " in subprocess.run([perf, "sched", "timehist", "-i", path], capture_output=True).stdout


def switches(bench: Bench) -> None:
    (few, base), (count, cost), (many, large) = (load(bench, n) for n in (1000, MILLION, 10 * MILLION))
    path = str(record(bench, MILLION))
    times = {perf: once([perf, "sched", "timehist", "-i", path]).seconds for perf in bench.perfs}
    with_stacks = [times[perf] for perf in bench.perfs if prints_stacks(perf, record(bench, 1000))]
    perf = min(with_stacks or times.values())
    each = (cost.megabytes - base.megabytes) * (1 << 20) / (count - few)
    growth = large.seconds / cost.seconds * 10 * count / many
    heading("Critical path", "Measured", "Goal")
    row(f"{count:,} switches", f"{cost.seconds:.2f} s; timehist {perf:.2f} s, "
        f"or {min(times.values()):.2f} s without stacks", "a fifth", holds=cost.seconds <= perf / 5)
    row("Memory a switch", f"{each:.0f} bytes", "100", holds=each <= 100)
    row("Ten times as many", f"{growth:.1f} times as long", "12", holds=growth <= 12)
