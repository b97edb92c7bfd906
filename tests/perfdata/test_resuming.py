"""Reading goes on after damage, and gives nothing that the undamaged recording lacks."""
import random
from pathlib import Path

import pytest
from support import builder as b
from support.builder import Recording
from support.records import MALFORMED, listing
from support.tool import run

LARGEST_RECORD = 1 << 16
FORMS = [({}, "ordered"), (dict(unfinished=True), "ordered"), (dict(pipe=True), "ordered"),
         (dict(pipe=True), "live")]


def chains(chance, count=1500):
    data = Recording(big_endian=chance.random() < 0.3)
    data.event("cycles", b.CALLCHAIN)
    for number in range(1, count):
        data.sample(number, callers=[chance.getrandbits(47) for _ in range(chance.randrange(12))])
        if chance.random() < 0.02:
            data.mmap(10, number << 12, 4096, f"/lib/{number}.so")
    return data


def dumps(chance, count=120):
    """Each stack holds records, as perf's own does."""
    inner = Recording()
    inner.event("cycles", b.STACK_USER, sample_stack_user=8)
    inner.sample(0xbad, stack=bytes(8), count=40)
    inner.to_bytes()
    stack = b"".join(map(inner.encode, inner.entries))
    data = Recording()
    data.event("cycles", b.STACK_USER, sample_stack_user=len(stack))
    for number in range(1, count):
        data.sample(number, stack=stack)
    return data


def contents(found):
    return [(kind, {name: value for name, value in fields.items() if name != "locator"})
            for kind, fields in found.records]


def read(content, mode):
    Path("perf.data").write_bytes(content)
    return listing("-m", mode, "-", stdin=content) if mode == "live" else listing("perf.data")


@pytest.mark.parametrize("seed", range(32))
def test_only_the_records_at_the_damage_are_lost(seed):
    chance = random.Random(seed)
    form, mode = FORMS[seed % len(FORMS)]
    data = (dumps if seed // len(FORMS) % 2 else chains)(chance)
    content = data.to_bytes(**form)
    whole = contents(read(content, mode))
    spans = data.spans[-len(whole):]
    for _ in range(4):
        # It covers a header: what lies wholly within a record cannot be noticed.
        header = chance.choice(spans[2:-4])[1]
        start, end = header - chance.randrange(100), header + chance.randrange(8, 4096)
        end = min(end, spans[-4][1])
        fill = chance.choice([bytes, lambda size: b"\xff" * size, chance.randbytes])
        found = read(content[:start] + fill(end - start) + content[end:], mode)
        left = contents(found)
        hit = [number for number, (_, first, last) in enumerate(spans) if first < end and last > start]
        before = next(number for number, pair in enumerate(zip(left, whole)) if pair[0] != pair[1])
        after = len(whole) - (len(left) - before)
        assert left == whole[:before] + whole[after:]
        assert hit[0] - 1 <= before <= hit[0] and hit[-1] < after <= hit[-1] + 2
        assert dict(kind=MALFORMED, offset=spans[before][1],
                    lost=spans[after][1] - spans[before][1]) in found.damage


@pytest.mark.parametrize("mode", ["ordered", "live"])
def test_text_that_a_program_wrote_into_the_pipe(mode):
    data = chains(random.Random(1), 100)
    content = data.to_bytes(pipe=True)
    at = data.spans[-50][1]
    assert len(read(content[:at] + b"hello, world\n" + content[at:], mode).samples) == 97


@pytest.mark.parametrize("workers", [1, 3])
def test_several_gaps_in_a_large_file_are_added_up(workers):
    data = Recording()
    data.sample(1)
    head, record = data.to_bytes(pipe=True), data.encode(data.entries[0])
    run_of_records = record * 100_000
    Path("perf.data").write_bytes(head + bytes(3 << 20).join([run_of_records] * 3))
    done = run("report", "--stats", "--workers", workers)
    assert f"SAMPLE events: {300_001 - 4:10}" in done.stdout
    assert f"the first of 2 places; {(6 << 20) + 4 * len(record)} bytes of records (30.4%)" in done.stderr


def compressed_after_plain_records(version):
    """As perf writes it: what it found at the start is not compressed."""
    data = Recording()
    data.event("cycles")
    plain = [data.frame("COMM", 0, data.pack("II", 10, tid) + b"app".ljust(64, b"\0")) for tid in range(40)]
    data.sample(1, count=200)
    content = data.to_bytes(pipe=True, compress=version, piece=900)
    start = content.index(b"\x28\xb5\x2f\xfd") - 8 * version
    return content[:start] + b"".join(plain) + content[start:], start, len(plain[0])


@pytest.mark.parametrize("mode", ["ordered", "live"])
@pytest.mark.parametrize("version", [1, 2])
def test_damage_before_the_compressed_data_spares_it(version, mode):
    content, start, each = compressed_after_plain_records(version)
    for number, comms in (10, 37), (39, 38):
        at = start + number * each
        found = read(content[:at] + bytes(16) + content[at + 16:], mode)
        assert (len(found.samples), len(found.of("COMM"))) == (200, comms)
        assert [damage["kind"] for damage in found.damage] == [MALFORMED]


@pytest.mark.parametrize("mode", ["ordered", "live"])
def test_compressed_data_is_never_entered_midway(mode):
    content, start, each = compressed_after_plain_records(2)
    at = start + 39 * each
    assert not read(content[:at] + bytes(each + 20) + content[at + each + 20:], mode).samples
