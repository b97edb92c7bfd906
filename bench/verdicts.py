"""How often `diff --fail-above 5` is wrong, with five real runs a side."""
import json
import random
import subprocess
from pathlib import Path

from bench.measure import Bench, heading, row
from bench.recordings import WORKLOADS

POOL, SIDE, COMPARISONS = 20, 5, 60


def record_pool(bench: Bench, name: str, command: list[str], more: int) -> tuple[list[Path], list[Path]]:
    """Runs with the usual work and with MORE percent of it, in turns, so that both meet the same machine."""
    pools: dict[int, list[Path]] = {100: [], more: []}
    for number in range(POOL):
        for percent, pool in pools.items():
            pool.append(bench.recordings.folder / f"{name}-{percent}-{number}.data")
            if not pool[-1].exists():
                subprocess.run([bench.tool, "record", "-g", "-q", "--no-open", "-e", "cpu-clock", "-F", "999",
                                "-o", pool[-1], "--", *command, str(percent)],
                               check=True, stderr=subprocess.DEVNULL)
    return pools[100], pools[more]


def sides(old: list[Path], new: list[Path]) -> list[str]:
    return [f"--old={path}" for path in old] + [f"--new={path}" for path in new]


def slowdown(bench: Bench, old: list[Path], new: list[Path]) -> float:
    rows = subprocess.check_output([bench.tool, "diff", "-q", "--format", "jsonl", *sides(old, new)])
    first = json.loads(rows.splitlines()[0])
    return float(first["new_total"] / first["old_total"] - 1)


def fails(bench: Bench, old: list[Path], new: list[Path]) -> bool:
    done = subprocess.run([bench.tool, "diff", "--fail-above", "5", *sides(old, new)],
                          capture_output=True, text=True)
    assert done.returncode == ("regression:" in done.stderr), done.stderr
    return bool(done.returncode)


def verdicts(bench: Bench) -> None:
    folder = bench.recordings.folder
    subprocess.run(["gcc", "-O2", "-o", folder / "churn", WORKLOADS / "churn.c"], check=True)
    subprocess.run(["javac", "-d", folder, WORKLOADS / "Churn.java"], check=True)
    heading("Program", "Unchanged, failed", "Planted slowdown", "Caught")
    chance = random.Random(1)
    # A third of the JVM's time is its start, so it needs more work to get 30% slower.
    for name, command, more in (("C", [str(folder / "churn")], 130),
                                ("Java", ["java", "-cp", str(folder), "Churn"], 145)):
        usual, slower = record_pool(bench, name, command, more)
        false = caught = 0
        for _ in range(COMPARISONS):
            runs = chance.sample(usual, 2 * SIDE)
            false += fails(bench, runs[:SIDE], runs[SIDE:])
            caught += fails(bench, runs[:SIDE], chance.sample(slower, SIDE))
        row(name, f"{false} of {COMPARISONS}", f"{slowdown(bench, usual, slower):.0%}",
            f"{caught} of {COMPARISONS}",
            holds=20 * false <= COMPARISONS and 20 * caught >= 19 * COMPARISONS)
