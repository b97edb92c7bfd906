"""The perf.data reader gives back what the builder wrote, in every form of the format."""
import random
import struct
import subprocess
from pathlib import Path

import pytest
from support import builder as b
from support.builder import Recording
from support.records import LISTER, MALFORMED, Listing, listing, listings

FORMS = {"file": {}, "pipe": dict(pipe=True), "zstd": dict(compress=1, piece=61),
         "zstd2": dict(compress=2, piece=61), "piped zstd": dict(pipe=True, compress=2, piece=61),
         "directory": dict(threads=3), "zstd directory": dict(threads=2, compress=1)}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
both_orders = pytest.mark.parametrize("big_endian", [False, True], ids=["little", "big"])


@both_orders
@every_form
def test_every_sample_field(big_endian, form):
    data = Recording(big_endian)
    data.event("cycles", (b.WEIGHT_STRUCT * 2 - 1) & ~b.WEIGHT, sample_regs_user=0b1010,
               sample_regs_intr=0b11, read_format=31, sample_stack_user=16,
               branch_sample_type=b.BRANCH_ANY | b.BRANCH_HW_INDEX | b.BRANCH_COUNTERS)
    data.event("instructions")
    plain = dict(pid=10, tid=11, time=12, cpu=1, period=13, addr=14, stream_id=15, data_src=16,
                 transaction=17, phys_addr=18, cgroup=19, data_page_size=20, code_page_size=21)
    data.sample(9, callers=[7, 8], read=[22, 23], enabled=24, running=25, raw=b"abcd", weight=(26, 27, 28),
                branches=[b.branch(1, 2, mispredicted=1, cycles=300, type=5), b.branch(3, 4)], hw_index=29,
                branch_counters=[30, 31], regs={1: 32, 3: 33}, intr_regs={0: 34, 1: 35}, stack=b"12345678",
                aux=b"ABCDEFGH", **plain)
    assert listing(data.write(**form)).samples == [dict(
        plain, event="cycles", ip=9, cpumode=b.USER, callchain=[-512, 9, 7, 8], read=[22, 100, 23, 101],
        time_enabled=24, time_running=25, raw="x61626364", weight=26, weight2=27, weight3=28,
        branches=[1, 2, 1, 300, 5, 3, 4, 0, 0, 0], branch_hw_index=29, branch_counters=[30, 31],
        regs=[32, 33], intr_regs=[34, 35], stack="x3132333435363738", stack_requested=16,
        aux="x4142434445464748")]


def test_absent_fields_have_their_defaults():
    data = Recording()
    data.event("cycles", b.REGS_USER | b.STACK_USER | b.WEIGHT, without=b.TID | b.PERIOD | b.TIME,
               sample_period=4000, sample_regs_user=3)
    data.sample(5, weight=1 << 40)
    assert listing(data.write()).samples == [
        dict(event="cycles", ip=5, pid=-1, tid=-1, cpu=-1, period=4000, cpumode=2, stream_id=-1,
             weight=1 << 40)]


@pytest.mark.parametrize("layout", [0, 3, 4, 7, 23])
def test_a_single_counter_has_its_times_before_its_id(layout):
    data = Recording()
    data.event("cycles", b.READ, read_format=layout)
    data.sample(read=77, enabled=5, running=4)
    (sample,) = listing(data.write()).samples
    assert sample["read"] == [77, 100 if layout & b.READ_ID else 0]
    assert sample.get("time_running") == (4 if layout & b.READ_TIME_RUNNING else None)


@both_orders
@every_form
def test_sideband_records(big_endian, form):
    data = Recording(big_endian)
    data.event("cycles", b.CPU)
    other = data.event("instructions", b.ID | b.CPU | b.STREAM_ID)
    data.comm(10, "app", tid=11, exec=True, time=1, cpu=2)
    data.mmap(10, 4096, 8192, "/a", offset=12, inode=13, time=2)
    data.mmap(10, 1, 2, "/b", build_id="c0ffee", prot=3, time=3)
    data.mmap(10, 3, 4, "/c", old=True, time=4)
    data.fork(12, 10, tid=14, time=5)
    data.lost(15, time=6, event=other, cpu=1)
    data.switch(out=True, other=(16, 17), time=7)
    data.namespaces(10, [(18, 19)], time=8)
    data.cgroup(20, "/slice", time=9)
    data.ksymbol(21, 22, "bpf_prog", time=10)
    data.text_poke(23, b"\1", b"\2\3", time=11)
    data.deferred(24, [25], time=12)
    data.record("READ", data.pack("iiQQ", 10, 10, 26, 100), time=13)
    data.auxtrace_info([27, 28])
    data.auxtrace(b"trace...")
    data.record("THREAD_MAP", data.pack("QQ16sQ16s", 2, 29, b"first", 30, b"a_rather_long_1"))
    found = listing(data.write(**form))
    assert found.records == [
        ("AUXTRACE_INFO", dict(cpu=-1, words=[27, 28])),
        ("AUXTRACE", dict(cpu=-1, size=8, payload="x" + b"trace...".hex())),
        ("THREAD_MAP", dict(cpu=-1, first=29, a_rather_long_1=30)),
        ("COMM", dict(time=1, cpu=2, tid=11, name="app", exec=1)),
        ("MMAP2", dict(time=2, pid=10, start=4096, length=8192, file_offset=12, inode=13, path="/a",
                       executable=1)),
        ("MMAP2", dict(time=3, pid=10, start=1, length=2, path="/b", build_id="xc0ffee")),
        ("MMAP", dict(time=4, pid=10, start=3, length=4, path="/c", executable=1)),
        ("FORK", dict(time=5, pid=12, ppid=10, tid=14)),
        ("LOST", dict(time=6, cpu=1, count=15, event="instructions")),
        ("SWITCH_CPU_WIDE", dict(time=7, out=1, other_tid=17)),
        ("NAMESPACES", dict(time=8, links=[18, 19])),
        ("CGROUP", dict(time=9, id=20, path="/slice")),
        ("KSYMBOL", dict(time=10, address=21, length=22, name="bpf_prog")),
        ("TEXT_POKE", dict(time=11)),
        ("CALLCHAIN_DEFERRED", dict(time=12, cookie=24, callchain=[-512, 25])),
        ("READ", dict(time=13))]
    assert (found.summary["lost_records"], found.damage) == (15, [])


@both_orders
@pytest.mark.parametrize("layout, values, cpus", [
    ("HHHH", (0, 2, 3, 5), [3, 5]), ("HHHII", (1, 2, 4, 0b110, 1), [1, 2, 32]),
    ("HHH4xQ", (1, 1, 8, 1 << 40 | 1), [0, 40]), ("HBxHH", (2, 0, 2, 4), [2, 3, 4]),
    ("HBxHH", (2, 1, 0, 1), [65535, 0, 1])])
def test_cpu_maps(big_endian, layout, values, cpus):
    data = Recording(big_endian)
    data.record("CPU_MAP", data.pack(layout, *values))
    assert listing(data.write()).of("CPU_MAP")[0]["cpus"] == cpus


@both_orders
@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("size", [64, 72, 80, 96, 112, 136, 144, 256])
def test_attrs_of_any_size(big_endian, pipe, size):
    data = Recording(big_endian, attr_size=size)
    data.event("cycles", precise_ip=1, sample_max_stack=9)
    data.sample(event=data.event("instructions", precise_ip=2))
    found = listing(data.write(pipe=pipe))
    assert [event["precise_ip"] for event in found.events] == [1, 2]
    assert found.events[0].get("sample_max_stack") == (9 if size >= 112 else None)
    assert found.each("event") == ["instructions"]


@every_form
def test_groups_updates_and_build_ids(form):
    data = Recording()
    first, second, third = data.event("cycles"), data.event("instructions"), data.event("cpu-clock")
    data.group(first, second, name="pair")
    data.event_update(third, name="renamed", unit="msec", scale=8.0)
    data.build_id("/bin/app", "0123456789abcdef")
    found = listing(data.write(**form))
    assert found.events == [
        dict(name="cycles", leader="cycles", group_name="pair", member_count=2, scale=1),
        dict(name="instructions", leader="cycles", scale=1),
        dict(name="renamed", leader="renamed", unit="msec", member_count=1, scale=8)]
    assert found.of("build_id") == [dict(path="/bin/app", id="x0123456789abcdef")]


@pytest.mark.parametrize("attr, name", [
    (dict(type=0, config=1), "instructions"), (dict(type=0, config=0, precise_ip=2), "cycles:pp"),
    (dict(type=1, config=0, exclude_kernel=1, exclude_hv=1), "cpu-clock:u"),
    (dict(type=3, config=0x10002, exclude_guest=1), "LLC-load-misses:H"),
    (dict(type=5, config1=0x1000, bp_type=3), "mem:0x1000:rw"), (dict(type=2, config=7), "sched:wake")])
def test_nameless_events_are_named_from_their_attrs(attr, name):
    data = Recording()
    data.event(None, **attr)
    layout = b"name: wake\nID: 7\nformat:\n"
    data.feature("TRACING_DATA", b"\x17\x08Dtracing0.6\0\0\x08" + bytes(4) + b"header_page\0" + bytes(8)
                 + b"header_event\0" + bytes(8) + struct.pack("<II6sIQ", 0, 1, b"sched", 1, len(layout))
                 + layout)
    assert listing(data.write(pipe=True)).events[0]["name"] == name


def test_events_are_told_apart_by_a_plain_id():
    data = Recording()
    events = [data.event(name, b.ID | b.ADDR | b.CPU, without=b.IDENTIFIER, ids=ids)
              for name, ids in (("cycles", [1, 2]), ("branches", [3, 4]))]
    for number in (4, 1, 9, 3):
        data.sample(id=number)
    data.lost_samples(2, event=events[1])
    found = listing(data.write())
    assert found.each("event") == ["branches", "cycles", "branches"]
    assert found.of("LOST_SAMPLES")[0]["event"] == "branches"
    assert (found.summary["orphan_samples"], found.damage[0]["kind"]) == (1, MALFORMED)


def test_a_deferred_callchain_gives_its_cookie():
    data = Recording()
    data.event("cycles", b.CALLCHAIN, defer_callchain=1)
    data.sample(-16 % 2**64, deferred=77)
    (sample,) = listing(data.write()).samples
    assert (sample["callchain"], sample["deferred_cookie"]) == ([-128, -16], 77)


@every_form
def test_unknown_records_and_features_are_skipped_and_counted(form):
    data = Recording()
    data.record(50, b"from a later kernel")
    data.record(300, b"from a later perf")
    data.feature(200, b"something new")
    data.sample(1)
    found = listing(data.write(**form))
    assert (found.each("ip"), found.damage) == ([1], [])
    assert (found.summary["unknown_records"], found.summary["unknown_count"]) == (2, 1)


def test_records_need_not_be_aligned():
    data = Recording()
    data.event("cycles", b.CALLCHAIN)
    data.raw(data.frame(300, 0, b"odd"))
    data.sample(1, callers=[2])
    assert listing("-m", "chunks", data.write()).each("callchain") == [[-512, 1, 2]]


def test_the_feature_bitmap_of_a_32_bit_big_endian_machine():
    content = bytearray(Recording(big_endian=True, hostname="ppc").to_bytes())
    content[72:80] = content[76:80] + content[72:76]
    Path("perf.data").write_bytes(content)
    assert listing("perf.data").summary["hostname"] == "ppc"


@both_orders
def test_the_first_version_of_the_magic(big_endian):
    data = Recording(big_endian)
    data.sample(3)
    Path("perf.data").write_bytes(b"PERFFILE" + data.to_bytes()[8:])
    assert listing("perf.data").each("ip") == [3]


@pytest.mark.parametrize("attr", [dict(sample_id_all=0), dict(without=b.TIME)], ids=["no ids", "no time"])
def test_without_times_the_order_is_the_files(attr):
    data = Recording()
    data.event("cycles", **attr)
    data.sample(1, time=30)
    data.comm(1, "app", time=20)
    data.sample(2, time=10)
    assert [fields.get("ip") for _, fields in listing(data.write()).records] == [1, None, 2]


def interleaved(rounds=6, each=40, stack=0):
    """Three CPUs, written in turn as perf does. The address of a sample is its time."""
    data, chance = Recording(), random.Random(1)
    data.event("cycles", b.CPU | b.STACK_USER * bool(stack))
    for turn in range(rounds):
        for cpu in range(3):
            for time in sorted(chance.sample(range(1 + turn * 9000 + cpu, (turn + 1) * 9000, 3), each)):
                if time % 10:
                    data.sample(time, time=time, cpu=cpu, stack=b"", stack_requested=stack)
                else:
                    data.comm(1, "app", time=time, cpu=cpu)
        data.finished_round()
    return data


def times_of(found):
    return [fields["time"] for _, fields in found.records]


@every_form
@pytest.mark.parametrize("mode", ["ordered", "slices"])
def test_records_come_in_the_order_of_time(form, mode):
    times = times_of(listing("-m", mode, interleaved().write(**form)))
    assert times == sorted(set(times)) and len(times) == 720


@pytest.mark.parametrize("mode", ["ordered", "live"])
@pytest.mark.parametrize("form", [form for form in FORMS.values() if "threads" not in form], ids=str)
def test_either_format_on_standard_input(form, mode):
    data = interleaved()
    assert listing("-m", mode, "-", stdin=data.to_bytes(**form)).records == listing(data.write()).records


def test_a_live_pipe_gives_its_records_before_it_ends():
    content = interleaved(rounds=3).to_bytes(pipe=True)
    with subprocess.Popen([LISTER, "-m", "live", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          env={"TMPDIR": "/nonexistent"}) as lister:
        lister.stdin.write(content)
        lister.stdin.flush()
        early = Listing(b"".join(lister.stdout.readline() for _ in range(241)).decode())
        assert 9000 < max(times_of(early)) < 18000
        lister.stdin.close()
        assert len(Listing(lister.stdout.read().decode()).records) == 120


def test_a_piped_hardware_trace_is_opened_whole():
    data = Recording()
    data.auxtrace_info([1])
    data.sample(1)
    data.auxtrace(b"\2" * 8)
    found = listing("-m", "live", "-", stdin=data.to_bytes(pipe=True))
    assert found.of("AUXTRACE")[0]["payload"] == "x" + "02" * 8


@pytest.fixture(scope="module")
def large():
    return interleaved(rounds=4, each=120, stack=12000)


@pytest.mark.parametrize("form", [{}, dict(pipe=True), dict(compress=2, piece=60000)], ids=str)
@pytest.mark.threads
def test_a_parallel_scan_finds_what_a_serial_one_does(large, form):
    path = large.write(**form)
    serial = listing(path)
    assert len(serial.of("chunk")) > 12 and len(serial.records) == 1440
    assert listing("-j", 3, path).lines == serial.lines


@pytest.mark.threads
def test_a_parallel_scan_is_not_fooled_by_records_within_a_stack():
    data = Recording()
    data.event("cycles", b.STACK_USER, sample_stack_user=60000)
    decoy = data.frame("SAMPLE", 2, data.words(100, 666, 1, 1, 1, 0))
    for number in range(1, 200):
        data.sample(number, stack=decoy * 1100)
    assert listing("-j", 2, data.write()).each("ip") == list(range(1, 200))


def test_an_event_may_be_announced_late_in_a_pipe(large):
    late = Recording()
    event = late.event("branches", ids=[7])
    late.raw(late.frame("ATTR", 0, late.attr_bytes(event) + late.words(7)))
    late.sample(1, time=10**6)
    Path("perf.data").write_bytes(large.to_bytes(pipe=True) + b"".join(map(late.encode, late.entries)))
    assert listing("-j", 3, "perf.data").samples[-1]["event"] == "branches"


def test_chunks_and_fetching_give_the_same_samples(large):
    path = large.write()
    by_chunk = listing("-m", "chunks", path).samples
    assert listing("-m", "fetch", path).samples == by_chunk
    assert sorted(by_chunk, key=lambda sample: sample["time"]) == listing(path).samples


def test_more_overlapping_chunks_than_memory_holds():
    data = Recording()
    data.event("cycles", b.STACK_USER, sample_stack_user=60000)
    times = random.Random(2).sample(range(1, 701), 700)
    for time in times:
        data.sample(time, time=time, stack=b"")
    assert listing(data.write()).each("ip") == sorted(times)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("form", [{}, dict(pipe=True), dict(compress=2, piece=60000)], ids=str)
def test_a_preview_is_partial_and_the_whole_can_follow(large, form, piped):
    name = "-" if piped else large.write(**form)
    preview, whole = listings("-m", "none", "-l", 1 << 20, name, name, stdin=large.to_bytes(**form) * piped)
    assert preview.summary["partial"] and not preview.damage and not whole.damage
    assert 0 < preview.summary["sample_count"] < 400 < whole.summary["sample_count"]
    assert "partial" not in whole.summary
