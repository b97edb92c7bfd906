"""What the numbers mean, on synthetic recordings whose answers are worked out here independently."""
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from support import builder
from support.builder import CALLCHAIN, CPU, Recording
from support.call_scene import without_recursion
from support.program import SIZE, START, Program
from support.screen import Explorer
from support.tool import run

NAMES = ("main", "a", "b", "c", "d", "e")


def rows(*flags, fields="period", sort="sym"):
    """The number in the one column FIELDS, by the rest of the row."""
    text = run("report", "--stdio", "-g", "none", "--no-children", "-F", f"{fields},{sort}", "-s", sort,
               *flags).stdout
    lines = (line.replace("[.] ", "").split() for line in text.splitlines() if not line.startswith("#"))
    return {" ".join(words[1:]): int(words[0]) for words in lines if words}


def chains(*flags):
    """Each row's Children share, and its folded chains with their periods."""
    text = run("report", "--stdio", "-s", "sym", *flags).stdout
    shares, found = {}, {}
    for line in text.splitlines():
        if row := re.fullmatch(r"\s+([\d.]+)%.*\[\.\] (\w+)\s*", line):
            shares[row[2]], folded = float(row[1]), found.setdefault(row[2], Counter())
        elif chain := re.fullmatch(r"(\d+) (\S+)", line):
            folded[tuple(chain[2].split(";"))] += int(chain[1])
    return shares, found


def random_stacks(seed):
    chance = random.Random(seed)
    app = Program(*NAMES)
    data = app.recording(CALLCHAIN | CPU)
    samples = [(("main", *chance.choices(NAMES[1:], k=chance.randrange(7))), chance.randrange(1, 50))
               for _ in range(300)]
    for index, (stack, period) in enumerate(samples):
        *callers, leaf = stack
        data.sample(app.at(leaf, chance.randrange(4)), period=period, cpu=index % 3,
                    callers=[app.at(name, chance.randrange(8, 11)) for name in reversed(callers)])
    data.write("perf.data")
    return samples


def summed(pairs):
    sums = Counter()
    for key, period in pairs:
        sums[key] += period
    return sums


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("order", ["caller", "callee"])
def test_children_and_chains_count_recursion_once(seed, order):
    samples = random_stacks(seed)
    total = sum(period for _, period in samples)
    shares, found = chains("--children", "-g", f"folded,0,{order},period")

    def chain(stack, name):
        ordered = stack if order == "caller" else stack[::-1]
        return ordered if stack[-1] == name else ordered[ordered.index(name):]

    for name in NAMES:
        expected = summed((chain(stack, name), period) for stack, period in samples if name in stack)
        assert found[name] == expected
        assert shares[name] == pytest.approx(100 * expected.total() / total, abs=0.006)


@pytest.mark.parametrize("flags, change", [
    (["--focus", "a", "--focus", "b"], lambda stack: "a" in stack and "b" in stack and stack),
    (["--exclude", "c"], lambda stack: "c" not in stack and stack),
    (["--hide", "d"], lambda stack: tuple(name for name in stack if name != "d")),
    (["--fold-recursion"], without_recursion),
    (["--max-stack", "2"], lambda stack: stack[-2:]),
    (["-S", "a,e"], lambda stack: stack[-1] in "ae" and stack),
])
def test_filters_select_and_reshape_stacks(flags, change):
    expected = summed((change(stack), period) for stack, period in random_stacks(7) if change(stack))
    found = chains("--no-children", "-g", "folded,0,caller,period", *flags)[1]
    assert sum(found.values(), Counter()) == expected


def test_sample_keys_and_filters_split_buckets():
    samples = random_stacks(3)
    assert rows(sort="cpu,sym") == summed(
        (f"{index % 3:03} {stack[-1]}", period) for index, (stack, period) in enumerate(samples))
    assert rows("-C", "1-2") == summed(
        (stack[-1], period) for index, (stack, period) in enumerate(samples) if index % 3)
    assert rows("--time", "10us,19us") == summed((stack[-1], period) for stack, period in samples[10:20])


def test_a_stack_that_is_hidden_whole_keeps_its_cost():
    total = sum(period for _, period in random_stacks(1))
    assert rows("--hide-dso", "app") == {"[hidden]": total}


def test_names_come_from_a_file_as_windows_saves_it():
    samples = random_stacks(1)
    Path("names").write_bytes(b"\xef\xbb\xbfa\r\n\r\nb\r\n")
    assert rows("-S", "file://names") == summed(
        (stack[-1], period) for stack, period in samples if stack[-1] in ("a", "b"))


def test_address_spaces_follow_fork_and_mmap_in_time():
    old, new = Program("old_work", name="old"), Program("new_work", name="new")
    data = old.recording()
    address = old.at("old_work")
    data.fork(11, 10)
    data.fork(12, 10, synthesized=True)
    data.sample(address, pid=10, period=1)
    # This sample lies before its mapping in the file, and after it in time.
    data.sample(address, pid=10, period=2, time=data.now + 5000)
    data.mmap(10, address, SIZE, str(Path(new.name).resolve()), offset=address - START, time=data.now - 2000)
    data.exit(11, 10)
    data.sample(address, pid=11, period=4)
    data.sample(address, pid=12, period=8)
    data.write("perf.data")
    assert rows(sort="dso,sym") == {"old old_work": 5, "new new_work": 2, f"[unknown] {address:#018x}": 8}


def test_a_repeated_chain_follows_what_is_mapped_at_its_time():
    app, one, two = Program("leaf"), Program("first", name="one"), Program("second", name="two")
    data = app.recording(CALLCHAIN)
    far, start = 0x7000000, data.now
    for library, time in ((one, 2000), (two, 4000)):
        data.mmap(10, far, SIZE, str(Path(library.name).resolve()), offset=0x1000, time=start + time)
    for period, time in ((1, 1000), (2, 3000), (4, 1500), (8, 3500), (16, 5000)):
        data.sample(app.at("leaf"), callers=[far + 8], period=period, time=start + time)
    data.write("perf.data")
    assert chains("--no-children", "-g", "folded,0,caller,period")[1]["leaf"] == {
        (f"{far + 8:#x}", "leaf"): 5, ("first", "leaf"): 10, ("second", "leaf"): 16}


def test_a_first_name_covers_earlier_samples_and_a_fork_replaces_a_thread():
    data = Recording()
    data.sample(1, pid=5, period=1)
    data.comm(5, "first")
    data.comm(5, "second")
    data.sample(1, pid=5, period=2)
    data.comm(6, "parent")
    data.fork(5, 6)
    data.sample(1, pid=5, period=4)
    data.sample(1, pid=7, period=8)
    data.sample(1, pid=0, period=16)
    data.write("perf.data")
    assert rows(sort="comm") == {"first": 1, "second": 2, "parent": 4, ":7": 8, "swapper": 16}
    assert run("script", "-F", "comm").stdout.split() == [":5", "second", "parent", ":7", "swapper"]


def test_read_groups_give_each_member_its_change_in_time_order():
    app = Program("a", "b")
    data = Recording()
    members = [data.event(name, builder.READ, read_format=builder.READ_ID | builder.READ_GROUP)
               for name in ("cycles", "instructions")]
    data.group(*members)
    app.start(data)
    now = data.now
    data.sample(app.at("b"), read=[130, 7], time=now + 20)
    data.sample(app.at("a"), read=[100, 7], time=now + 10)
    data.sample(app.at("b"), read=[135, 9], time=now + 30)
    data.write("perf.data")
    text = run("report", "--stdio", "--no-group", "-F", "sample,period,sym").stdout
    assert re.findall(r"(\d+) +(\d+) +\[\.\] (\w)", text) == [
        ("2", "35", "b"), ("1", "100", "a"), ("1", "7", "a"), ("1", "2", "b")]
    assert run("script", "-F", "period").stdout.split() == ["100", "7", "30", "5", "2"]


def test_deferred_chains_join_by_thread_and_cookie():
    app = Program("main", "a", "b")
    data = app.recording(CALLCHAIN, defer_callchain=1)
    kernel = builder.KERNEL_START + 8
    data.sample(kernel, deferred=1, period=1)
    data.sample(kernel, deferred=1, tid=11, period=2)
    data.deferred(1, [app.at("b"), app.at("main", 8)], tid=11)
    data.deferred(1, [app.at("a"), app.at("main", 8)])
    data.write("perf.data")
    shares = chains("--children", "-g", "none")[0]
    assert shares == {"main": 100, "a": 33.33, "b": 66.67}
    stacks = [run("script", "-F", "ip,sym", "-i", "-", stdin=data.to_bytes(pipe=pipe)).stdout.split("\n\n")
              for pipe in (False, True)]
    assert sorted(map(str.split, stacks[0])) == sorted(map(str.split, stacks[1]))
    assert stacks[0][0].split()[3::2] == ["a", "main"]


def test_an_lbr_call_stack_is_the_newest_target_and_every_source():
    app = Program("main", "a", "b")
    data = app.recording(CALLCHAIN | builder.BRANCH_STACK,
                         branch_sample_type=builder.BRANCH_CALL_STACK | builder.BRANCH_USER)
    data.sample(app.at("b", 4), period=3, branches=[builder.branch(app.at("a", 2), app.at("b")),
                                                    builder.branch(app.at("main"), app.at("a"))])
    data.write("perf.data")
    assert chains("--no-children", "-g", "folded,0,caller,period")[1] == {"b": {("main", "a", "b"): 3}}


def test_an_unnamed_address_in_a_module_counts_from_its_start():
    data = Recording()
    data.kernel(0xffffffffa0000000, 0x1000, "/lib/modules/synthetic/mod.ko")
    data.sample(0xffffffffa00005c7, period=1)
    data.write("perf.data")
    assert rows(sort="dso,sym") == {"[mod] [k] 0x00000000000005c7": 1}


def test_several_inputs_merge_by_name_across_rebuilt_binaries():
    for name, functions in (("one", ("a", "b")), ("two", ("b", "a"))):
        Path(name).mkdir()
        app = Program(*functions, name=f"{name}/app")
        data = app.recording()
        data.sample(app.at("a"), period=len(name) + functions.index("a"))
        data.write(f"{name}.data")
    both = ("-i", "one.data", "-i", "two.data")
    assert rows(*both) == {"a": 7}
    assert rows(*both, sort="file,sym") == {"one.data a": 3, "two.data a": 4}
    assert rows(*both, "-d", Path("one/app").resolve()) == {"a": 3}
    assert rows(*both, "-d", Path("two/app").resolve()) == {"a": 4}


def annotated(*flags):
    """The first lines of what `a` opens on the first row."""
    with Explorer(*flags) as ui:
        ui.press("a")
        return " ".join(ui.lines[1:5])


@pytest.mark.parametrize("periods, opened", [((1, 2), "north"), ((2, 1), "south"), ((1, 1), "north")])
def test_a_row_of_several_functions_stands_for_the_costliest_and_then_the_first_by_name(periods, opened):
    data = Recording()
    for pid, name, period in zip((10, 11), ("south", "north"), periods):
        app = Program(name, name=f"app{pid}")
        app.start(data, pid)
        data.sample(app.at(name), pid=pid, period=period)
    data.write("perf.data")
    assert opened in annotated("-s", "addr")


def test_merged_templates_stand_for_the_costliest_instance():
    app = Program("box<int>", "box<char>")
    data = app.recording()
    data.sample(app.at("box<int>"), period=1)
    data.sample(app.at("box<char>"), period=2)
    data.write("perf.data")
    assert "box<char>" in annotated("--merge-templates")


@pytest.mark.threads
def test_the_number_of_workers_changes_no_output():
    app = Program(*NAMES)
    many = app.recording(CALLCHAIN | builder.RAW)
    chance = random.Random(5)
    for _ in range(3000):  # several chunks
        app.stack(many, ";".join(chance.choices(NAMES, k=5)), raw=bytes(2000), tid=chance.randrange(10, 14))
    many.write("perf.data")
    assert Path("perf.data").stat().st_size > 4 << 20
    for flags in ([], ["-s", "pid,time,sym", "--time-quantum", "1ms", "-g", "callee"], ["--hierarchy"]):
        one, several = (run("report", "--stdio", "--workers", count, *flags).stdout for count in (1, 8))
        assert one == several and "[.] main" in one


@pytest.mark.parametrize("flags", [[], ["--fold-recursion", "--hide", "d"],
                                   ["--max-stack", "3", "--time", "5%-95%"]])
def test_single_stacks_agree_with_merged_ones(flags):
    random_stacks(9)
    samples = map(json.loads, run("export", "--format", "jsonl", "--samples", *flags).stdout.splitlines())
    found = chains("--no-children", "-g", "folded,0,caller,period", *flags)[1]
    single = summed((tuple(sample["stack"]), sample["period"]) for sample in samples)
    assert single == sum(found.values(), Counter())
