"""Any key may come between any two refreshes."""
import random

import pytest
from support.live import Piped
from support.schedule import Schedule

KEYS = ("1 2 3 4 5 6 7 8 9 Down Down Down Up Left Right End Enter Enter Esc Esc + E c * a r f x X t d n I "
        "H O M R w W z U Tab T Z B").split()
FUNCTIONS = [f"f{number}" for number in range(6)]


def go_on(run, rng, start):
    """Two threads take turns for a second. Some functions come and go."""
    for at in range(start, start + 1000, 250):
        for tid in 10, 11:
            path = ";".join(["main", *rng.sample(FUNCTIONS[start // 4000 % 3:][:3], 2)])
            run.tick(tid, path, at=at + 10, cpu=tid - 10)
            run.leave(tid, f"{path};nanosleep", at=at + 20 * (tid - 9), cpu=tid - 10)
        run.enter(10, at=at + 100)
        run.wake(11, at=at + 110, by=10)
        run.enter(11, at=at + 120, cpu=1)
    run.data.finished_round()


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(3))
def test_random_keys_while_samples_arrive(seed):
    rng, run = random.Random(seed), Schedule("main", *FUNCTIONS)
    run.start(10, at=0)
    run.fork(11, 10, at=1, name="worker", thread=True)
    run.enter(11, at=2, cpu=1)
    go_on(run, rng, 0)
    with Piped(run.data, "--kallsyms", "kallsyms", "--window=2s", "--history=6s", size=(80, 24)) as ui:
        for second in range(1, 25):
            ui.press(*rng.choices(KEYS, k=3))
            go_on(run, rng, 1000 * second)
            ui.send_more()
            assert ui.lines[1].split()[0] in ("LIVE", "FROZEN", "PAUSED") or "┌" in ui.lines[1]
        ui.end()
        if "FROZEN" not in ui.text and "┌" not in ui.text:
            ui.watch_for("ENDED")
