"""ELF and DWARF that no tool writes, made to take time or memory, or to have a FIFO opened."""
import gzip
import os
import struct
import zlib
from pathlib import Path

import pytest
from support.caps import capped
from support.elf import NOTE, PROGBITS, Elf
from support.names import START, compile_inlining, names, sampled, stacks, tool, warnings
from support.tool import run

COMPRESSED = 0x800
UNIT, FUNCTION, INLINE, LOOPING_BLOCK, SHARING_INLINE, INLINE_NAMED_ELSEWHERE = range(1, 7)
NAME, BOUNDS = b"\x03\x08", b"\x11\x01\x12\x07"
KINDS = [  # code, tag, whether it has children, attributes and their forms
    (UNIT, 0x11, 1, BOUNDS), (FUNCTION, 0x2e, 1, BOUNDS), (INLINE, 0x1d, 1, BOUNDS + NAME),
    (LOOPING_BLOCK, 0x0b, 1, b"\x01\x13"), (SHARING_INLINE, 0x1d, 0, b"\x55\x17"),
    (INLINE_NAMED_ELSEWHERE, 0x1d, 0, BOUNDS + b"\x03\xa1\x3e")]
ABBREVIATIONS = b"".join(bytes(kind[:3]) + kind[3] + b"\0\0" for kind in KINDS) + b"\0"
BODY_OFFSET = 11 + 2 * 17


def leaf():
    return Elf().function("leaf", 0x1000)


def covering(code):
    return struct.pack("<BQQ", code, 0x1000, 0x10)


def with_entries(body):
    """`leaf`, with BODY as the children of its DWARF entry."""
    unit = struct.pack("<HIB", 4, 0, 8) + covering(UNIT) + covering(FUNCTION) + body + bytes(1000)
    return (leaf().section(".debug_abbrev", ABBREVIATIONS)
            .section(".debug_info", struct.pack("<I", len(unit)) + unit))


def stack_in(binary):
    return stacks(sampled(binary.write("app"), 0x1000), "--inline", timeout=20, **capped(500))[0]


def repeat_section(path, index, count):
    """Adds COUNT copies of a section's header, so that all share its bytes."""
    image = bytearray(path.read_bytes())
    (start,), (present,) = struct.unpack_from("<Q", image, 40), struct.unpack_from("<H", image, 60)
    image += image[start + 64 * index:start + 64 * (index + 1)] * count
    struct.pack_into("<H", image, 60, present + count)
    path.write_bytes(image)


def assert_refused():
    assert names(sampled("app", 0x1000), "--inline", **capped(500)) == ["[unknown]"]
    assert "its sections overlap, or unpack to more than the limit" in warnings()


def test_sections_that_share_their_bytes():
    binary = leaf()
    binary.extra_sections.append((".note.empty", NOTE, 0, bytes(1 << 21), 0, 0, 0))
    repeat_section(binary.write("app"), 4, 50000)
    assert_refused()


@pytest.mark.parametrize("name, flags, header, count", [
    (".debug_str", COMPRESSED, struct.pack("<IIQQ", 1, 0, 65 << 20, 1), 1),
    (".debug_str", COMPRESSED, struct.pack("<IIQQ", 2, 0, 60 << 20, 1), 2),
    (".zdebug_str", 0, b"ZLIB" + struct.pack(">Q", 65 << 20), 1)], ids=["zlib", "zstd together", "zdebug"])
def test_sections_that_would_inflate_past_the_limit(name, flags, header, count):
    binary = with_entries(b"")
    binary.extra_sections += [(name, PROGBITS, flags, header + zlib.compress(bytes(100)), 0, 0, 0)] * count
    binary.write("app")
    assert_refused()


@pytest.mark.parametrize("name", [".debug_macro", ".debug_frame", ".debug_str"])
def test_a_compressed_section_that_holds_nothing(name):
    binary = with_entries(b"")
    contents = struct.pack("<IIQQ", 1, 0, 0, 1) + zlib.compress(b"")
    binary.extra_sections.append((name, PROGBITS, COMPRESSED, contents, 0, 0, 0))
    assert stack_in(binary) == ["leaf"]


def test_a_relocation_that_marks_a_section_as_compressed():
    unmarked = b"XXXX" + struct.pack(">Q", 100) + zlib.compress(bytes(100))
    binary = with_entries(b"").section(".zdebug_str", unmarked)
    symbols, target, mark = 2, 6, struct.pack("<QQq", 0, 10, int.from_bytes(b"ZLIB", "little"))
    binary.extra_sections.append((".rela.debug_line", 4, 0, mark, symbols, target, len(mark)))
    image = bytearray(binary.write("app").read_bytes())
    image[16] = 1  # relocatable
    Path("app").write_bytes(image)
    assert len(stacks(sampled("app", 0x1000), "--inline")) == 1


def test_a_string_that_begins_like_a_compressed_section_is_none():
    assert stack_in(leaf().section(".debug_str", b"ZLIB_VERSION\0")) == ["leaf"]


def test_a_file_that_would_inflate_past_the_limit():
    packer = zlib.compressobj(6, wbits=31)
    Path("app").write_bytes(packer.compress(leaf().bytes() + bytes(65 << 20)) + packer.flush())
    assert names(sampled("app", 0x1000), **capped(500)) == ["[unknown]"]
    Path("app").write_bytes(gzip.compress(leaf().bytes() + bytes(1 << 20)))
    assert names("perf.data") == ["leaf"]


@pytest.mark.parametrize("before, expected", [(255, "leaf"), (256, "[unknown]")])
def test_segments_past_the_limit_have_no_symbols(before, expected):
    image = bytearray(leaf().bytes())
    struct.pack_into("<Q", image, 32, len(image))
    struct.pack_into("<H", image, 56, before + 1)
    Path("app").write_bytes(image + struct.pack("<II48x", 1, 4) * before + image[64:64 + 56])
    assert names(sampled("app", 0x1000), **capped(500)) == [expected]


def test_aliases_that_share_one_huge_name():
    binary = leaf().function("_" * (1 << 23), 0x1100)
    for _ in range(40000):
        binary.function("", 0x1100)
    image = binary.bytes()
    start = image.index(struct.pack("<BBHQ", 0x12, 0, 1, 0x1100)) - 4
    Path("app").write_bytes(image[:start] + image[start:start + 24] * 40001 + image[start + 24 * 40001:])
    assert names(sampled("app", 0x1000), **capped(500)) == ["leaf"]


@pytest.mark.parametrize("depth", [128, 200])
def test_the_innermost_inlined_calls_are_kept(depth):
    stack = stack_in(with_entries(b"".join(covering(INLINE) + b"f%d\0" % level for level in range(depth))))
    assert stack == [f"f{depth - 1 - index}" for index in range(128)] + ["leaf"]


def test_entries_nested_past_the_limit_are_not_read():
    body = (covering(INLINE) + b"read\0") * 513 + (covering(INLINE) + b"too_deep\0") * 20000
    assert stack_in(with_entries(body))[0] == "read"


def test_siblings_that_lead_back_into_the_children():
    body = b"".join(struct.pack("<BI", LOOPING_BLOCK, BODY_OFFSET + 5 * (level + 1)) for level in range(100))
    assert stack_in(with_entries(body + covering(INLINE) + b"inner\0")) == ["inner", "leaf"]


def test_entries_that_share_one_long_list_of_ranges():
    binary = with_entries(struct.pack("<BI", SHARING_INLINE, 0) * 20000)
    binary.section(".debug_ranges", struct.pack("<QQ", 0x100, 0x200) * 20000 + bytes(16))
    assert stack_in(binary) == ["leaf"]


def link_to_fifo():
    os.mkfifo("fifo")
    return bytes(Path("fifo").absolute()) + b"\0" + bytes(range(1, 21))


@pytest.mark.parametrize("name", [".gnu_debugaltlink", ".zgnu_debugaltlink"])
def test_no_spelling_of_a_dwz_link_leads_libdw_to_a_fifo(name):
    link = link_to_fifo()
    if name.startswith(".z"):
        link = b"ZLIB" + struct.pack(">Q", len(link) + 1000) + zlib.compress(link + bytes(1000))
    binary = with_entries(covering(INLINE_NAMED_ELSEWHERE) + bytes(4)).section(name, link)
    assert stack_in(binary)[-1] == "leaf"


def test_a_dwo_file_that_has_a_dwz_link_or_would_inflate_is_not_read():
    data = sampled("prog", compile_inlining("-gsplit-dwarf"))
    (split,) = Path().glob("*.dwo")
    whole = split.read_bytes()
    for name, contents in ((".gnu_debugaltlink.dwo", link_to_fifo()),
                           (".zdebug_macro.dwo", b"ZLIB" + struct.pack(">Q", 1 << 30))):
        split.write_bytes(whole)
        Path("contents").write_bytes(contents)
        tool("objcopy", "--add-section", "added=contents", split)
        tool("objcopy", "--rename-section", f"added={name}", split)
        assert stacks(data, "--inline", timeout=20) == [["carrier"]]


def test_one_file_under_many_names_is_inflated_once():
    spot = compile_inlining()
    Path("claim").write_bytes(b"ZLIB" + struct.pack(">Q", 60 << 20))
    tool("objcopy", "--add-section", "added=claim", "prog")
    tool("objcopy", "--rename-section", "added=.zdebug_unread", "prog")
    data = sampled("prog", spot)
    for count in range(1, 100):
        data.mmap(10, START + (count << 28), 1 << 28, f"{Path.cwd()}/{'./' * count}prog")
        data.sample(START + (count << 28) + spot)
    depths = [len(stack) for stack in stacks(data, "--inline", "--workers", "1", **capped(500))]
    assert depths == [3] * 100


def test_a_fifo_or_a_proc_file_as_a_debug_link_or_a_source():
    spot = compile_inlining()
    data = sampled("prog", spot).write("perf.data")
    os.remove("prog.c")
    os.symlink("/proc/self/environ", "prog.c")
    assert "(not found)" in run("annotate", "--listing=source", "carrier").stdout
    tool("objcopy", "--only-keep-debug", "prog", "prog.dbg")
    tool("objcopy", "--strip-all", "--add-gnu-debuglink=prog.dbg", "prog")
    os.remove("prog.dbg")
    os.mkfifo("prog.dbg")
    assert names(data, timeout=20) == ["[unknown]"]
