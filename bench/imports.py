"""Opening a synthetic pprof file of a million stacks, beside `go tool pprof`."""
import random
import shutil
import sys
from pathlib import Path

from bench.measure import Bench, heading, once, row, typical
from bench.recordings import ROOT

STACKS, FUNCTIONS, CALLS_IN_EACH, GOAL = 1_000_000, 5000, 6, 5


def write_profile(path: Path, stacks: int) -> None:
    """Distinct walks of 10 to 30 calls through a fixed call graph, in no order."""
    sys.path.append(f"{ROOT}/tests")
    from support.foreign import Pprof  # type: ignore

    dice, profile = random.Random(1), Pprof()
    app = profile.mapping("/opt/app", 0x400000, 0x900000)
    functions = [profile.function(f"app/part{n % 50}.step{n}", f"/src/part{n % 50}.go", n * 10 + 1)
                 for n in range(FUNCTIONS)]
    calls = [[(profile.location((function, n * 10 + 2 + site), mapping=app,
                                address=0x400000 + n * 256 + site * 8),
               dice.randrange(FUNCTIONS)) for site in range(CALLS_IN_EACH)]
             for n, function in enumerate(functions)]
    weights = [2.0 ** -site for site in range(CALLS_IN_EACH)]
    seen: set[int] = set()
    while len(seen) < stacks:
        stack, function = [], 0
        for site in dice.choices(range(CALLS_IN_EACH), weights, k=dice.randint(10, 30)):
            location, function = calls[function][site]
            stack.append(location)
        if (key := hash(tuple(stack))) not in seen:
            seen.add(key)
            count = dice.randint(1, 9)
            profile.sample(stack, count, count * 10_000_000)
    profile.write(path)


def pprof(bench: Bench) -> None:
    if not shutil.which("go"):
        print("\ngo is not on PATH; skipped.")
        return
    path = bench.recordings.folder / "million.pprof"
    if not path.exists():
        # In a process of its own, since a child's peak memory starts from its parent's.
        once([sys.executable, "-m", "bench.imports", f"{path}.part", str(STACKS)])
        Path(f"{path}.part").rename(path)
    ours = typical([bench.tool, "report", "--stdio", "-g", "none", "-i", str(path)], runs=3)
    theirs = once(["go", "tool", "pprof", "-top", "-symbolize=none", str(path)])
    speed = theirs.seconds / ours.seconds
    heading("File", "perfdrill", "go tool pprof -top", "Speed", "Goal", "Memory", "pprof's")
    row("a million stacks (synthetic)", f"{ours.seconds:.2f} s", f"{theirs.seconds:.2f} s", f"{speed:.1f}x",
        f"{GOAL}x", f"{ours.megabytes:.0f} MB", f"{theirs.megabytes:.0f} MB",
        holds=speed >= GOAL and ours.megabytes < theirs.megabytes)


if __name__ == "__main__":
    write_profile(Path(sys.argv[1]), int(sys.argv[2]))
