"""The loader reads only the new part of a callchain, and takes samples in runs. Synthetic chains that
share their outer frames must come out as each does in a process of its own, where nothing is shared."""
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from model.test_inferred_frames import BASE, CALL_RAX, JUMP_RAX, Code
from support.builder import CALLCHAIN, CONTEXT_KERNEL, CONTEXT_USER, Recording
from support.screen import Explorer
from support.tool import run

GENERATED, KERNEL = 0x7000000, 0xffffffff81000000
CALLS = dict(main=["call parse"], parse=["call wrap"], wrap=["jump work"], work=["call blind"], leaf=[],
             blind=[CALL_RAX], again=["call again"], fork=[JUMP_RAX], other=["call fork"],
             _start=["call main"])


def random_chains(code, rng):
    """Pairs of the sampled address and the whole chain."""
    returns = [BASE + end for name, end in code.ends.items() if name not in ("wrap", "fork")]
    plain = [BASE + code.ends[name] for name in ("again", "blind")] + [GENERATED + 8]
    odd = [0, 0x10, BASE + code.starts["leaf"], BASE + code.starts["leaf"] + 7, GENERATED + 0x1008]
    tails = [[]]
    for _ in range(600):
        tail = rng.choice(tails)
        kinds = rng.choices([plain, returns, odd], [20, 6, 2], k=rng.randrange(4))
        callers = [rng.choice(kind) for kind in kinds]
        callers += tail[rng.randrange(2):][:24]
        tails.append(callers)
        ip = BASE + rng.choice(list(code.starts.values())) + 4
        kernel = [CONTEXT_KERNEL, KERNEL, KERNEL + 8][:rng.choice([0, 0, 0, 2, 3])]
        yield KERNEL if kernel else ip, kernel + [CONTEXT_USER, ip] + callers


def results(chains, path, is_shared):
    data = Recording()
    data.event("cpu-clock", CALLCHAIN, sample_max_stack=20)
    for number, (ip, chain) in enumerate(chains):
        pid, has_grown = 1 if is_shared else number + 1, number >= len(chains) // 2
        if number == 0 or not is_shared:
            data.comm(pid, "prog")
            data.mmap(pid, BASE, 0x2000, str(Path("prog").resolve()))
            data.mmap(pid, GENERATED, 0x1000, "/generated")
        if has_grown and (number == len(chains) // 2 or not is_shared):
            data.mmap(pid, GENERATED + 0x1000, 0x1000, "//anon")
        data.sample(ip, pid=pid, tid=pid, callchain=chain)
    data.write(path)
    folded = run("export", "--format", "folded", "-i", path)
    with Explorer("-i", path, "--view", "health", size=(200, 100)) as ui:
        shares = re.findall(r"[\d.]+%(?= of samples (?:lack|have|may))", ui.text)
    stacks = Counter()
    for line in re.sub(r"perf-\d+|tid \d+", "", folded.stdout).splitlines():
        stacks[line.rpartition(" ")[0]] += int(line.rpartition(" ")[2])
    return stacks, shares


@pytest.mark.parametrize("seed", range(4))
def test_a_shared_tail_changes_no_stack_and_no_finding(seed):
    code = Code(frameless=["leaf", "wrap", "fork"], **CALLS)
    chains = list(random_chains(code, random.Random(seed)))
    stacks, findings = results(chains, "shared.data", True)
    assert len(stacks) > 200 and len(findings) >= 3
    assert (stacks, findings) == results(chains, "apart.data", False)
