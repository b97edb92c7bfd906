"""Intel PT in text, on synthetic traces of single-stepped programs. The steps are the ground truth,
and perf's decoder is a second opinion where perf is installed."""
import functools
import re
import shutil
import subprocess
from collections import Counter, defaultdict

import pytest
from stepper.fixtures import stepped
from stepper.intel_pt import record_trace
from stepper.packets import PSB, Config
from stepper.steps import PID
from support.builder import RECORDS
from support.tool import need_feature, need_programs, need_shared, run

BRANCH_LINE = re.compile(r" *(\d+) +(?:\[(\d+)\] +)?(?:([\d.]+): +)?([a-z ]+?)(?: +\(x\))? +(\w+) => +(\w+)")
TSC_ONLY = Config(cyc=False, mtc=False, compress_returns=False, tnt_bits=47)
TIMELESS = Config(cyc=False, mtc=False, tsc=False)
EXACT = Config(tnt_bits=1)


@pytest.fixture(autouse=True)
def with_libipt():
    need_feature("libipt")


def trace(name, pipe=False, **how):
    data, truth = record_trace(stepped(name), **how)
    data.write(pipe=pipe)
    return truth


@functools.cache
def long_trace():
    """Of several pieces, so that workers share it."""
    return record_trace(stepped("loop"), Config(psb_bytes=4096), per_cpu=True, slice_blocks=40000,
                        replay=("lap", 60000))


def script(*words, **options):
    return run("script", *words, **options).stdout


def decoded_branches(*words, fields="tid,ip,addr,flags", **options):
    """By thread: source, target, flags, time and CPU."""
    found = defaultdict(list)
    for line in script("--itrace=b", "--ns", "-F", fields, *words, **options).splitlines():
        tid, cpu, time, flags, source, target = BRANCH_LINE.match(line).groups()
        flags = " ".join(flags.split()).replace("tr strt jmp", "tr strt")
        found[int(tid)].append((int(source, 16), int(target, 16), flags, time and int(time.replace(".", "")),
                                cpu and int(cpu)))
    return found


def assert_same_path(found, truth):
    assert found.keys() == truth.branches.keys()
    for tid, branches in truth.branches.items():
        assert [branch[:3] for branch in found[tid]] == [(b.source, b.target, b.flags) for b in branches]


def true_stacks(run_, tid=PID):
    """Each instruction's address, with the return addresses above it, innermost first."""
    stack = ()
    for block in run_.threads[tid]:
        for instruction in block.instructions:
            yield instruction.ip, stack
        if block.last.kind.endswith("call") and block.last.kind != "syscall":
            stack = (block.last.ip + block.last.size, *stack)
        elif block.last.kind == "return" and block.next_ip in stack:
            stack = stack[stack.index(block.next_ip) + 1:]


@pytest.mark.parametrize("per_cpu", [False, True])
@pytest.mark.parametrize("name", ["recursive", "threads", "shared", "events"])
def test_every_branch_is_the_true_one(name, per_cpu):
    truth = trace(name, per_cpu=per_cpu)
    assert_same_path(decoded_branches(), truth)


@pytest.mark.parametrize("config", [Config(cyc=False), Config(mtc=False), Config(mtc_period=9), TSC_ONLY])
def test_any_choice_of_packets_gives_the_same_branches_on_the_right_cpus(config):
    truth = trace("threads", per_cpu=True, config=config)
    found = decoded_branches(fields="tid,cpu,time,ip,addr,flags")
    assert_same_path(found, truth)
    for tid, branches in truth.branches.items():
        assert [branch[4] for branch in found[tid]] == [branch.cpu for branch in branches]


def test_a_pipe_is_decoded_like_a_file():
    truth = trace("threads", per_cpu=True, pipe=True)
    with open("perf.data", "rb") as stream:
        assert_same_path(decoded_branches("-i", "-", stdin=stream.read()), truth)


def test_times_are_on_perfs_clock():
    truth = trace("threads", per_cpu=True, config=EXACT)
    found = decoded_branches(fields="tid,cpu,time,ip,addr,flags")
    errors = [abs(ours[3] - true.time) for tid in found for ours, true in zip(found[tid], truth.branches[tid])
              if true.flags in ("jcc", "return")]
    assert len(errors) > 1000 and max(errors) <= 2


def test_without_times_each_thread_is_decoded_at_its_own_exit():
    truth = trace("threads", config=TIMELESS)
    assert_same_path(decoded_branches(), truth)
    lines = script("--itrace=b", "-F", "tid,ip", "--show-task-events").splitlines()
    exits = [at for at, line in enumerate(lines) if "EXIT" in line]
    assert len(exits) == 3
    for at in exits:
        assert f"({PID}:{lines[at - 1].split()[0]})" in lines[at]


@pytest.mark.threads
def test_pieces_join_up_with_any_number_of_workers():
    data, truth = long_trace()
    data.write()
    assert_same_path(decoded_branches(), truth)
    words = ("--itrace=i97icrpg", "--ns", "-F", "+ipc")
    assert script(*words, "--workers", 1) == script(*words, "--workers", 4)


def test_overlapping_snapshots_give_each_branch_once():
    truth = trace("loop", snapshots=True, replay=("lap", 20000), slice_blocks=10**6)
    assert_same_path(decoded_branches(), truth)


@pytest.mark.parametrize("period", [1, 7, 1000])
def test_instructions_are_sampled_at_their_period(period):
    truth = trace("recursive")
    rows = [line.split() for line in script(f"--itrace=i{period}i", "-F", "period,ip").splitlines()]
    assert rows == [[str(period), f"{ip:x}"] for ip in truth.instructions[PID][period - 1::period]]


def test_a_period_in_time_loses_no_instruction():
    truth = trace("recursive")
    periods = [int(line) for line in script("--itrace=i128t", "-F", "period").splitlines()]
    assert len(periods) > 50 and 0 <= len(truth.instructions[PID]) - sum(periods) < 400


@pytest.mark.parametrize("letters, depth", [("g", 16), ("g3", 3), ("g1024", 1024)])
def test_callchains_are_the_true_stacks(letters, depth):
    trace("recursive", slice_blocks=50, stop_after="return")  # resuming at a return address is no return
    text = script(f"--itrace=i13i{letters}", "-F", "ip", "--no-inline")
    chains = [[int(word, 16) for word in block.split()] for block in text.split("\n\n") if block.strip()]
    stacks = list(true_stacks(stepped("recursive")))[12::13]
    assert chains == [[ip, *stack][:depth] for ip, stack in stacks]
    assert depth < 100 or max(map(len, chains)) > 100


def test_a_thread_keeps_its_stack_when_it_moves_to_another_cpu():
    truth = trace("threads", per_cpu=True, slice_blocks=100)
    assert len({branch.cpu for branch in truth.branches[PID]}) == 2
    text = script("--itrace=i1ig64", "-F", "ip", "--no-inline", "--tid", PID)
    chains = [[int(word, 16) for word in block.split()] for block in text.split("\n\n") if block.strip()]
    assert chains == [[ip, *stack] for ip, stack in true_stacks(stepped("threads"))]


def test_branch_stacks_hold_the_latest_branches():
    truth = trace("loop")
    last = script("--itrace=i1il5", "-F", "brstack").splitlines()[-1]
    assert re.findall(r"0x(\w+)/0x(\w+)", last.replace(" 0/", " 0x0/")) == [
        (f"{b.source:x}", f"{b.target:x}") for b in truth.branches[PID][-2:-7:-1]]


def test_ipc_adds_up_to_the_true_counts():
    truth = trace("loop", config=EXACT, slice_blocks=10**6)
    for letters in ("b", "bA", "i1i"):
        pairs = re.findall(r"IPC: \S+ \((\d+)/(\d+)\)", script(f"--itrace={letters}", "-F", "ipc,ip"))
        assert sum(int(count) for count, _ in pairs) == len(truth.instructions[PID])
        assert sum(int(count) for _, count in pairs) == truth.cycles[PID]


def test_approximate_cycles_come_more_often():
    trace("loop")
    exact, approximate = (script(f"--itrace={letters}", "-F", "+ipc").count("IPC") for letters in ("c", "cA"))
    assert approximate > 2 * exact


def test_calls_and_returns_are_told_apart():
    trace("loop")
    for letter, wanted in (("c", {"call", "tr end"}), ("r", {"return", "tr strt"})):
        lines = script(f"--itrace={letter}", "-F", "flags").splitlines()
        assert {re.match(r" *(tr \w+|\w+)", line)[1] for line in lines} == wanted


def test_call_trace_indents_by_depth():
    trace("recursive", slice_blocks=10**6)
    calls = re.findall(r"\t( +)(is_even|is_odd|descend)", script("--call-trace"))
    depths = [len(indent) // 4 for indent, _ in calls]
    assert depths == [*range(depths[0], depths[0] + 101), *range(depths[0], depths[0] + 6)]
    assert "is_even" in script("--call-ret-trace", "--itrace=s1")


def test_ptwrite_transactions_and_power_events():
    trace("events")
    assert re.findall(r"payload: (\w+) .* mark\+0x0", script("--itrace=w")) == [
        hex(0x1000 + n) for n in range(6)]
    transactions = script("--itrace=x", "-F", "flags,ip,sym").splitlines()
    assert len(transactions) == 12 and sum("tx abrt" in line for line in transactions) == 2
    trace("recursive", incidents={900: "nap"})
    text = script("--itrace=p")
    assert re.findall(r"(mwait|pwre|exstop|pwrx):", text) == ["mwait", "pwre", "exstop", "pwrx"]
    assert re.findall(r"freq: (\d+) MHz", text) == ["3000", "2900"]


@pytest.mark.parametrize("incident, message, quiet", [("overflow", "code 7: Overflow packet", "e-o"),
                                                      ("gap", "code 8: Lost trace data", "e-l")])
def test_a_loss_is_reported_in_place_and_decoding_goes_on(incident, message, quiet):
    truth = trace("recursive", per_cpu=True, incidents={900: incident})
    assert_same_path(decoded_branches(), truth)
    done = run("script", "--itrace=be", "-F", "flags")
    lines = done.stdout.splitlines()
    [place] = [at for at, line in enumerate(lines) if "error" in line]
    assert message in lines[place] and "tr strt" in lines[place + 1]
    assert "the trace breaks off in 1 place" in done.stderr
    assert "the trace breaks off in 1 place" in run("report", "--stdio").stderr
    assert script(f"--itrace={quiet}") == ""


def test_missing_code_is_named_and_the_rest_is_decoded(tmp_path):
    truth = trace("shared", config=Config(psb_bytes=200))
    for mapping in stepped("shared").maps:
        if mapping.path.startswith("/") and "libshared" not in mapping.path:
            (copy := tmp_path / "root" / mapping.path[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(mapping.path, copy)
    done = run("script", "--itrace=be", "--symfs", "root", "-F", "ip,addr")
    assert done.stdout.count("code 5: Failed to get instruction") == 1
    assert "that code is missing" in done.stderr and "libshared.so" in done.stderr
    assert "code 6" not in done.stdout
    found = [(int(source, 16), int(target, 16))
             for source, target in re.findall(r"(\w+) => +(\w+)", done.stdout)]
    true = [(branch.source, branch.target) for branch in truth.branches[PID]]
    assert found[-1] == true[-1] and {branch for branch in found if branch[0]} <= set(true)


def damaged(change):
    data, truth = record_trace(stepped("loop"), Config(psb_bytes=200), slice_blocks=10**6)
    for entry in data.entries:
        if entry.type == RECORDS["AUXTRACE"]:
            entry.payload = change(entry.payload)
    data.write()
    return truth


def test_decoding_goes_on_at_the_sync_point_after_a_bad_packet():
    def spoil(payload):
        second = payload.index(PSB, 1)
        return payload[:second] + b"\x02\xff" * 8 + payload[second + 16:]

    truth = damaged(spoil)
    assert script("--itrace=e").count("code 3: Bad packet") == 1
    found = [branch[:2] for branch in decoded_branches()[PID]]
    true = [(branch.source, branch.target) for branch in truth.branches[PID]]
    assert len(found) < len(true) and found[:100] == true[:100] and found[-100:] == true[-100:]


@pytest.mark.parametrize("stride", [3, 17, 101])
def test_garbage_ends_in_errors_and_not_in_a_crash(stride):
    damaged(lambda payload: PSB + bytes(byte ^ (at * 37 % 256) * (at % stride == 0)
                                        for at, byte in enumerate(payload[16:], 1)))
    assert "instruction trace error" in script("--itrace=iybxwpegl")
    run("report", "--stdio")


def test_a_trace_without_a_sync_point_is_explained():
    damaged(lambda payload: bytes(len(payload)))
    assert "no sync point" in run("script").stderr
    assert run("script", "--no-itrace").stderr == ""


@pytest.mark.parametrize("value, cause", [("g1025", "1 to 1024"), ("l0", "1 to 1024"), ("k", "no 'k'"),
                                          ("G", "lacks perf's 'G'"), ("i5m", "unit"), ("s", "number"),
                                          ("e-x", "-o"), ("i" + "9" * 30, "too large")])
def test_a_wrong_itrace_value_is_refused(value, cause):
    assert cause in run("script", f"--itrace={value}", status=2).stderr


def test_report_counts_every_instruction():
    truth = trace("recursive")
    report = run("report", "--stdio", "--itrace=i1i", "-s", "symbol", "-F", "period,symbol").stdout
    found = {name: int(count) for count, name in re.findall(r"^ +(\d+) +\[\.\] (\S+)", report, re.M)}
    true = Counter(map(stepped("recursive").function_at, truth.instructions[PID]))
    for name in ("fibonacci", "is_even", "digit_sum", "main"):
        assert found[name] == true[name]


def test_annotate_shows_the_true_ipc():
    trace("recursive", config=EXACT, slice_blocks=10**6)
    inside = stepped("recursive").functions["digit_sum"]
    blocks = [block for block in stepped("recursive").threads[PID] if block.last.ip in inside]
    true = sum(len(block.instructions) for block in blocks) / sum(block.cycles for block in blocks)
    title = run("annotate", "--stdio2", "--itrace=i1i", "digit_sum").stdout
    assert float(re.search(r"IPC:? ([\d.]+)", title)[1]) == pytest.approx(true, abs=0.011)


@pytest.mark.parametrize("name", ["recursive", "threads", "shared"])
def test_perf_decodes_the_same(name):
    """Only numbers are compared, as perf's versions differ in how they print names and flags."""
    need_programs("perf")
    trace(name, per_cpu=True)
    words = ["script", "--itrace=b", "--ns", "-F", "cpu,pid,tid,time,ip,addr"]
    theirs = subprocess.run(["perf", *words], capture_output=True, text=True)
    if not theirs.stdout:
        pytest.skip("this perf cannot decode Intel PT")
    assert run(*words).stdout.split() == theirs.stdout.split()


@pytest.mark.parametrize("name, sync_points", [("intel_pt-4.14.data", 10), ("piped.intel_pt-4.14.data", 10)])
def test_a_hardware_trace_without_its_binaries(name, sync_points):
    done = run("script", "-f", "-i", need_shared(f"recordings/public/{name}"), "--itrace=p")
    assert done.stdout.count("psb offs") == sync_points
    assert done.stdout.count("cbr: 29 freq: 2900 MHz (242%)") == 2
    assert "that code is missing" in done.stderr and "--kcore" in done.stderr
