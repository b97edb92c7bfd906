"""How often `diff --fail-above 5` is wrong, with five real runs a side."""
import random
import subprocess
from pathlib import Path

from bench.measure import Bench, heading, row
from bench.recordings import WORKLOADS

POOL, SIDE, COMPARISONS = 20, 5, 40


def record_pool(bench: Bench, name: str, command: list[str]) -> tuple[list[Path], list[Path]]:
    """Runs with the usual work and with 30% more, in turns, so that both meet the same machine."""
    pools: dict[int, list[Path]] = {100: [], 130: []}
    for number in range(POOL):
        for percent, pool in pools.items():
            pool.append(bench.recordings.folder / f"{name}-{percent}-{number}.data")
            if not pool[-1].exists():
                subprocess.run([bench.tool, "record", "-g", "-q", "--no-open", "-e", "cpu-clock", "-F", "999",
                                "-o", pool[-1], "--", *command, str(percent)],
                               check=True, stderr=subprocess.DEVNULL)
    return pools[100], pools[130]


def fails(bench: Bench, old: list[Path], new: list[Path]) -> bool:
    sides = [f"--old={path}" for path in old] + [f"--new={path}" for path in new]
    done = subprocess.run([bench.tool, "diff", "--fail-above", "5", *sides], capture_output=True, text=True)
    assert done.returncode == ("regression:" in done.stderr), done.stderr
    return bool(done.returncode)


def verdicts(bench: Bench) -> None:
    folder = bench.recordings.folder
    subprocess.run(["gcc", "-O2", "-o", folder / "churn", WORKLOADS / "churn.c"], check=True)
    subprocess.run(["javac", "-d", folder, WORKLOADS / "Churn.java"], check=True)
    heading("Program", "Unchanged, failed", "30% more work, failed")
    chance = random.Random(1)
    for name, command in (("C", [str(folder / "churn")]), ("Java", ["java", "-cp", str(folder), "Churn"])):
        usual, slower = record_pool(bench, name, command)
        false = caught = 0
        for _ in range(COMPARISONS):
            runs = chance.sample(usual, 2 * SIDE)
            false += fails(bench, runs[:SIDE], runs[SIDE:])
            caught += fails(bench, runs[:SIDE], chance.sample(slower, SIDE))
        row(name, f"{false} of {COMPARISONS}", f"{caught} of {COMPARISONS}",
            holds=20 * false <= COMPARISONS and 20 * caught >= 19 * COMPARISONS)
