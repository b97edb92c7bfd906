"""Recordings that are cut, unfinished, damaged, foreign, too large or changed while open."""
import contextlib
import os
import subprocess
import threading
from pathlib import Path

import pytest
from support import builder as b
from support.builder import Recording
from support.caps import capped
from support.encoder import zstd_pieces
from support.records import CUT, GARBAGE, LISTER, MALFORMED, UNFINISHED, Listing, listing, listings
from support.tool import is_sanitized, run

SAMPLE = b.RECORDS["SAMPLE"]
needs_memory_cap = pytest.mark.skipif(is_sanitized(), reason="sanitizers need more address space")


def small(big_endian=False):
    data = Recording(big_endian, cmdline=None, release=None)
    data.event("cycles", b.CALLCHAIN)
    data.comm(10, "app")
    data.mmap(10, 0, 4096, "/bin/app")
    for number in range(1, 7):
        data.sample(number, callers=range(100, 100 + number))
    data.auxtrace(bytes(24))
    data.sample(7)
    return data


def with_stacks(count=300, size=16000):
    data = Recording()
    data.event("cycles", b.STACK_USER, sample_stack_user=size)
    data.sample(1, stack=b"x" * size, count=count)
    return data


def cut_everywhere(content, *words):
    """The listing of each length, from 0 up."""
    Path("perf.data").write_bytes(content)
    found = listings(*words, "-c", "perf.data")[::-1]
    assert len(found) == len(content) + 1
    return found


@pytest.mark.parametrize("form, mode", [
    ({}, "ordered"), (dict(pipe=True), "ordered"), (dict(unfinished=True), "chunks"),
    (dict(pipe=True), "live")], ids=str)
@pytest.mark.parametrize("big_endian", [False, True])
def test_a_file_cut_anywhere_gives_exactly_its_whole_records(form, mode, big_endian):
    data = small(big_endian)
    content = data.to_bytes(**form)
    borders = {start for _, start, _ in data.spans} | {data.spans[-1][2]}
    for size, found in enumerate(cut_everywhere(content, "-m", mode)):
        whole = [kind for kind, _, end in data.spans if end <= size]
        if size < min(borders):
            assert not found.records and (found.error or "pipe" in form), size
            continue
        assert found.each("ip") == list(range(1, whole.count(SAMPLE) + 1)), size
        looks_whole = size in borders if "pipe" in form else size == len(content) and not form
        assert bool(found.damage) != looks_whole, size


@pytest.mark.parametrize("version", [1, 2])
def test_a_compressed_file_cut_anywhere_gives_a_start_of_its_records(version):
    counts = []
    for found in cut_everywhere(small().to_bytes(compress=version, piece=50))[:-1]:
        assert found.error or found.damage
        counts.append(len(found.samples))
        assert found.each("ip") == list(range(1, counts[-1] + 1))
    assert counts == sorted(counts) and set(counts) == set(range(8))


def test_a_cut_says_where_and_how_much():
    data = small()
    content = data.to_bytes()
    _, start, _ = data.spans[4]
    Path("perf.data").write_bytes(content[:start + 3])
    assert listing("perf.data").damage == [dict(kind=CUT, offset=start, lost=data.spans[-1][2] - start)]
    assert f"cut off; all whole records up to byte {start} were read" in run("report", "--stdio").stderr


def test_an_unfinished_file_is_not_taken_for_an_empty_one():
    assert listing(small().write(unfinished=True)).damage[0]["kind"] == UNFINISHED
    assert listing(Recording().write()).damage == []


@pytest.mark.parametrize("mode", ["ordered", "live"])
@pytest.mark.parametrize("tail, kept", [(b"[ perf record: Woken up 1 times ]\n", 7), (bytes(64), 6)],
                         ids=["text", "zeroes"])
def test_garbage_after_the_records(mode, tail, kept):
    """Zeroes may have begun within the last record."""
    data = small()
    found = listing("-m", mode, "-", stdin=data.to_bytes(pipe=True) + tail)
    assert len(found.samples) == kept
    end = data.spans[-1][2 if kept == 7 else 1]
    assert [(damage["kind"], damage["offset"]) for damage in found.damage] == [(GARBAGE, end)]


@pytest.mark.parametrize("unfinished", [False, True])
def test_garbage_up_to_the_end_says_where_and_how_much(unfinished):
    data = Recording()
    data.sample(1, count=3)
    data.raw(bytes(96))
    data.write(unfinished=unfinished)
    warning = run("report", "--stats").stderr
    assert f"damaged at byte {data.spans[2][1]} (no record begins there)" in warning
    assert "the 144 bytes after (60%) were not" in warning and warning.count("incomplete") == 1


def test_damaged_compressed_data():
    content = small().to_bytes(compress=1).replace(b"\x28\xb5\x2f\xfd", b"????")
    assert listing("-", stdin=content).damage[0]["kind"] == GARBAGE


def test_records_shorter_than_their_fields_are_skipped():
    data = small()
    data.raw(data.frame("MMAP2", 0, bytes(16)))
    data.raw(data.frame("SAMPLE", 0, data.words(100, 8, 1, 2 * 10**9, 1, 2**61)))
    data.sample(9)
    found = listing(data.write())
    assert found.each("ip") == [1, 2, 3, 4, 5, 6, 7, 9] and len(found.of("MMAP2")) == 1
    assert found.damage[0]["kind"] == MALFORMED


def test_short_samples_in_a_live_pipe_are_counted():
    data = small()
    data.raw(data.frame("SAMPLE", 0, data.words(100, 8, 1, 2 * 10**9, 1, 2**61)))
    found = listing("-m", "live", "-", stdin=data.to_bytes(pipe=True))
    assert len(found.samples) == 7 and [damage["kind"] for damage in found.damage] == [MALFORMED]


def test_a_gap_among_the_data_files_is_named():
    path = small().write(threads=12)
    assert not run("report", "--stats").stderr
    (path / "data.10").unlink()
    assert "data.10 is missing" in run("report", "--stats").stderr


def test_standard_input_takes_no_data_files_from_the_current_folder():
    path = small().write(threads=1)
    done = run("report", "--stats", "-i", "-", stdin=(path / "data").read_bytes(), cwd=path)
    assert "SAMPLE" not in done.stdout and "name the directory with -i" in done.stderr


def test_a_directory_without_its_data_files():
    path = small().write(threads=1)
    assert len(listing(path / "data").samples) == 7
    (path / "data.0").unlink()
    assert listing(path).damage[0]["kind"] == CUT


def damaged_header(offset, value):
    content = small().to_bytes()
    return content[:offset] + value.to_bytes(8, "little") + content[offset + 8:]


@pytest.mark.parametrize("content, message", [
    (b"", "empty; make a recording with `perf record COMMAND`"),
    (b"hello, world\n" * 9, "not a perf recording"),
    (b"\x7fELF" + bytes(60), "it is a program"), (b"PERFILE2" + b"\x68" + bytes(30), "within its header"),
    (b"PERFILE2\x10" + bytes(7), "before it describes any event"),
    (damaged_header(16, 0), "impossible size of events at byte 16"), (damaged_header(32, 0), "no events"),
    (damaged_header(32, 2**62), "within its header"), (damaged_header(48, 2**63), "impossible place"),
    (damaged_header(248, 2**40), "ids outside the file")], ids=lambda value: str(value)[:24])
@pytest.mark.parametrize("command", ["report", "script"])
def test_an_unusable_file_gets_one_line(content, message, command):
    Path("bad.data").write_bytes(content)
    for name, shown in (("bad.data", "bad.data"), ("-", "standard input")):
        done = run(command, "-i", name, stdin=content, status=1)
        (line,) = done.stderr.splitlines()
        assert line.startswith(f"perfdrill: {shown}: ") and message in line and not done.stdout


@pytest.mark.parametrize("path, message", [
    ("missing", "No such file or directory; make a recording with `perf record COMMAND`"),
    (".", "not one that perf made"),
    ("/dev/null", "a device")])
def test_a_path_that_is_no_file(path, message):
    assert message in run("report", "--stdio", "-i", path, status=1).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_file_needs_force():
    os.chown(small().write(), 12345, -1)
    assert "use -f" in run("report", "--stats", status=1).stderr
    assert "SAMPLE events:          7" in run("report", "--stats", "-f").stdout


@pytest.mark.parametrize("word", ["y", "PERFECT"])
def test_endless_input_of_another_kind_is_refused(word):
    with subprocess.Popen(["yes", word], stdout=subprocess.PIPE) as endless:
        done = subprocess.run([LISTER, "-"], stdin=endless.stdout, capture_output=True, text=True, timeout=60,
                              **capped(file_bytes=1 << 24))
        endless.kill()
    assert "not a perf recording" in done.stdout


def rewrite(path):
    content = path.read_bytes()
    path.write_bytes(content.replace(b"xxxx", b"yyyy"))
    os.utime(path, (1, 1))


def paused_lister(mode, path):
    lister = subprocess.Popen([LISTER, "-p", "-m", mode, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              text=True)
    assert [lister.stdout.readline() for _ in range(2)] == ["file\n", "opened\n"]
    return lister


@pytest.mark.parametrize("mode", ["ordered", "chunks", "fetch"])
@pytest.mark.parametrize("change", [lambda path: os.truncate(path, 5000), rewrite], ids=["cut", "rewritten"])
def test_a_file_changed_while_open_gets_a_message(mode, change):
    path = with_stacks().write()
    with paused_lister(mode, path) as lister:
        change(path)
        found = Listing(lister.communicate("\n")[0])
    assert found.error == "perf.data: the file was cut or rewritten while it was open; open it again"


def test_a_file_cut_under_a_mapped_chunk_gets_a_message():
    data = Recording()
    data.sample(1, count=15000)
    path = data.write()
    with paused_lister("chunks", path) as lister:
        lister.stdin.close()
        lister.stdout.readline()  # it now waits within the only chunk, for room in the pipe
        os.truncate(path, 0)
        found = Listing(lister.stdout.read())
    assert lister.returncode == 0 and "cut or rewritten" in found.error and len(found.samples) < 10000


@pytest.mark.parametrize("change", [
    lambda path: path.rename("perf.data.old"), lambda path: os.utime(path, (1, 1)),
    lambda path: path.write_bytes(path.read_bytes() + bytes(100))], ids=["renamed", "touched", "grown"])
def test_harmless_changes_while_open(change):
    path = with_stacks().write()
    with paused_lister("chunks", path) as lister:
        change(path)
        found = Listing(lister.communicate("\n")[0])
    assert (found.error, len(found.samples)) == (None, 300)


def repeated(data, record, count):
    """A pipe of COUNT copies of RECORD, compressed."""
    each = (4 << 20) // len(record)
    return data.to_bytes(pipe=True) + b"".join(
        data.frame("COMPRESSED", 0, piece) for piece in zstd_pieces([record * each] * -(-count // each)))


@pytest.mark.parametrize("command", [("report", "--stats"), ("script",)], ids=str)
@pytest.mark.parametrize("size, count", [(8, 1 << 23), (32768, 1 << 13)], ids=["records", "bytes"])
def test_a_decompression_bomb_is_refused(command, size, count):
    data = Recording()
    content = repeated(data, data.frame(257, 257, b"\1" * (size - 8)), count)
    done = run(*command, "-i", "-", stdin=content, status=1, **capped(memory_mb=200))
    assert "expands past the limit" in done.stderr


def test_the_files_of_a_directory_share_one_allowance_for_expansion():
    data = Recording()
    path = data.write(threads=8)
    (piece,) = zstd_pieces([data.frame(257, 257, b"\1" * 249) * (1 << 16)])  # 16 MiB
    for file in path.glob("data.*"):
        file.write_bytes(data.frame("COMPRESSED", 0, piece))
    assert "expands past the limit" in run("report", "--stats", status=1, **capped(memory_mb=200)).stderr


def test_too_many_data_files_are_refused():
    path = Recording().write(threads=40)
    assert "`ulimit -n`" in run("report", "--stats", status=1, **capped(open_files=32)).stderr
    for number in range(40, 16385):
        os.link(path / f"data.{number % 40}", path / f"data.{number}")
    assert "limit of 16384 data files" in run("report", "--stats", status=1, **capped(memory_mb=200)).stderr


@pytest.mark.parametrize("size, status", [(4096, 0), (4104, 1)])
def test_the_largest_attr(size, status):
    done = run("report", "--stats", "-i", Recording(attr_size=size).write(), status=status)
    assert ("damaged header" in done.stderr) == bool(status)


@pytest.mark.parametrize("cpus", [65536, 65537])
def test_the_largest_topology(cpus):
    data = Recording(cpus=cpus)
    data.feature("CPU_TOPOLOGY", data.strings([]) * 2 + data.pack("II", 7, 1) * cpus)
    header = run("report", "--header-only", "-I", "-i", data.write(), **capped(memory_mb=200)).stdout
    assert header.count("Core ID 7") == (cpus if cpus == 65536 else 0)


def test_many_chunks_do_not_make_script_quadratic():
    data = Recording()
    data.sample(time=10**12)
    data.sample(time=1)
    data.auxtrace(bytes(8))
    trace, count = data.encode(data.entries[-1]), 20_000
    head = data.frame("SAMPLE", 2, data.words(100, 1, 1, 0, 1))[:32]
    Path("perf.data").write_bytes(data.to_bytes(pipe=True) + b"".join(
        head + data.words(time, 1) + trace for time in range(2, count)))
    assert run("script", "-F", "time", "--workers", 2, **capped()).stdout.count("\n") == count


def test_too_many_events_are_refused():
    data = Recording(attr_size=64)
    announcement = data.frame("ATTR", 0, data.attr_bytes(data.event()))
    Path("perf.data").write_bytes(data.to_bytes(pipe=True) + announcement * 65535)
    assert "limit of 65535 events" in run("report", "--stats", status=1, **capped(memory_mb=300)).stderr


def test_a_piped_recording_may_be_larger_than_memory():
    data = with_stacks(count=1, size=60000)
    content = data.to_bytes(pipe=True) + data.encode(data.entries[0]) * 1199
    assert len(listing("-m", "chunks", "-", stdin=content, **capped(memory_mb=48)).samples) == 1200


@needs_memory_cap
def test_exhausted_memory_gets_a_message():
    data = Recording()
    data.comm(1, "x" * 60000)
    Path("perf.data").write_bytes(data.to_bytes(pipe=True) + data.encode(data.entries[0]) * 1200)
    assert "out of memory" in run("report", "--stats", status=1, **capped(memory_mb=64)).stderr


@needs_memory_cap
def test_a_zstd_window_that_memory_cannot_hold_is_no_damage():
    data = Recording()
    frame = b"\x28\xb5\x2f\xfd\0\x88" + bytes(3)  # a window of 128 MiB
    Path("perf.data").write_bytes(data.to_bytes(pipe=True) + data.frame("COMPRESSED", 0, frame))
    assert "out of memory" in run("report", "--stats", status=1, **capped(memory_mb=100)).stderr


def write_until_closed(pipe, content):
    with contextlib.suppress(BrokenPipeError):
        pipe.write(content)


def test_a_live_pipe_without_rounds_holds_bounded_memory():
    data = Recording()
    data.event("cycles", without=b.IDENTIFIER | b.IP | b.TID | b.PERIOD)
    data.sample()
    content = data.to_bytes(pipe=True) + data.encode(data.entries[0]) * 4_000_000  # 64 MB
    with subprocess.Popen([LISTER, "-m", "live", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          bufsize=0, **capped(memory_mb=400)) as lister:
        writer = threading.Thread(target=write_until_closed, args=(lister.stdin, content))
        writer.start()
        deadline = threading.Timer(60, lister.kill)
        deadline.start()
        lines = [lister.stdout.readline() for _ in range(2)]  # the pipe has not ended
        deadline.cancel()
        lister.kill()
        writer.join()
    assert lines[1].startswith(b"SAMPLE")
