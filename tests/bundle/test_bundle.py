"""Bundles, and the archives of `perf archive`."""
import gzip
import io
import os
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import pytest
from support import builder
from support.caps import capped
from support.elf import Elf
from support.jit import CODE, PID, jit_recording
from support.names import INLINED, compile_inlining, names, sampled, stacks, tool, warnings
from support.tool import PERFDRILL, need_feature, run

BINARY = Elf().function("leaf", 0x1000)
ID = BINARY.build_id.hex()


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    need_feature("libarchive")
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.iterdir())


def bundle_and_leave(*flags):
    """Bundles perf.data, and removes everything but the bundle."""
    run("bundle", "-o", "out.tar.zst", *flags)
    for path in Path().iterdir():
        if path.name != "out.tar.zst":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return "out.tar.zst"


def archive(path, members, mode="w"):
    """A member is bytes, or (type, target) for a link."""
    with tarfile.open(path, mode) as tar:
        for name, contents in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(contents, tuple):
                member.type, member.linkname, contents = *contents, b""
            member.size = len(contents)
            tar.addfile(member, io.BytesIO(contents))
    return path


def needing_binary():
    return sampled("/gone/app", 0x1000, build_id=ID).to_bytes()


@pytest.mark.parametrize("form", [{}, dict(threads=2), dict(pipe=True)])
def test_a_bundle_names_binaries_kernel_and_jit_code_on_its_own(form):
    data = jit_recording()
    data.kernel()
    data.sample(CODE)
    data.sample(builder.KERNEL_START + 0x20)
    sampled(BINARY.write("app"), 0x1000, data=data, build_id=ID)
    sampled(Elf(build_id=None).function("plain", 0x1000).write("plain"), 0x1000, data=data)
    data.mmap(10, 0x1000, 0x1000, str(Elf().function("idle", 0x1000).write("idle")))
    data.write("perf.data", **form)
    Path(f"perf-{PID}.map").write_text(f"{CODE:x} 10 jitted\n")
    text = builder.KERNEL_START
    Path("symbols").write_text(f"{text:x} T _text\n{text + 16:x} T schedule\n")
    bundle = bundle_and_leave("--kallsyms", "symbols")
    assert names(bundle) == ["jitted", "schedule", "leaf", "plain"]
    assert warnings(bundle) == ""
    assert os.stat(bundle).st_mode & 0o077 == 0
    members = tool("tar", "--zstd", "-tf", bundle).split()
    assert members[0] == "perfdrill-bundle" and sum(name.endswith("/elf") for name in members) == 2


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"], ["-gsplit-dwarf"]])
def test_debug_files_travel_too(flags):
    spot = compile_inlining(*flags)
    tool("objcopy", "--only-keep-debug", "prog", "prog.dbg")
    tool("objcopy", "--strip-all", "--add-gnu-debuglink=prog.dbg", "prog")
    sampled("prog", spot).write("perf.data")
    assert stacks(bundle_and_leave(), "--inline") == [INLINED]


@pytest.mark.parametrize("flags", [[], ["--sources"]])
def test_sources_travel_on_request(flags):
    sampled("prog", compile_inlining()).write("perf.data")
    listing = run("annotate", "--stdio", "-i", bundle_and_leave(*flags), "carrier").stdout
    assert ("INLINE void inner" in listing) == bool(flags)


def test_what_is_missing_is_named_and_inputs_are_never_overwritten():
    Path("perf.data").write_bytes(needing_binary())
    assert "/gone/app" in run("bundle").stderr
    assert "names the input" in run("bundle", "-o", "./perf.data", status=2).stderr
    assert "No such file" in run("bundle", "-o", "nowhere/out", status=1).stderr
    assert Path("perf.data").read_bytes() == needing_binary()


@pytest.mark.parametrize("member", ["/elf", ""])
def test_a_perf_archive_beside_the_recording_supplies_binaries(member):
    Path("perf.data").write_bytes(needing_binary())
    archive("perf.data.tar.bz2", {f".build-id/{ID[:2]}/{ID[2:]}": (tarfile.SYMTYPE, f"../../gone/app/{ID}"),
                                  f"gone/app/{ID}{member}": BINARY.bytes()}, "w:bz2")
    assert names("perf.data") == ["leaf"]
    assert "beside the recording" in run("script", "-i", "perf.data.tar.bz2", status=1).stderr


def test_perf_archive_all():
    inner = archive(Path("inner"), {f"gone/app/{ID}/elf": BINARY.bytes()}, "w:bz2").read_bytes()
    archive("perf.all.tar.bz2", {"perf.data": needing_binary(), "perf.symbols.tar.bz2": inner}, "w:bz2")
    assert names("perf.all.tar.bz2") == ["leaf"]


def test_a_newer_format_is_refused():
    archive("new.tar", {"perfdrill-bundle": b"format 2\n", "perf.data": needing_binary()})
    assert "format 2" in run("script", "-i", "new.tar", status=1).stderr


def test_nothing_is_written_outside():
    victim = Path("victim").absolute()
    victim.write_text("intact")
    for members in ({str(victim): b"x"}, {"../" * 20 + str(victim): b"x"}, {"a/" * 50 + "deep": b"x"},
                    {"link": (tarfile.LNKTYPE, str(victim)), "./link": b"x"}):
        assert "leads out" in run("script", "-i", archive("evil.tar", members), status=1).stderr
    members = {"folder": (tarfile.SYMTYPE, str(victim.parent)), "folder/victim": b"x",
               "file": (tarfile.SYMTYPE, str(victim)), "./file": b"x", "fifo": (tarfile.FIFOTYPE, ""),
               "perf.data": needing_binary()}
    assert names(archive("evil.tar", members)) == ["[unknown]"]
    assert victim.read_text() == "intact"


def test_a_bomb_is_refused_before_it_is_unpacked():
    member = tarfile.TarInfo("perf.data")
    member.size = 1 << 32
    Path("bomb.tar").write_bytes(member.tobuf() + bytes(1024))
    assert "limit" in run("script", "-i", "bomb.tar", status=1).stderr


def refusal(path):
    return run("script", "-i", path, status=1, **capped(500, file_bytes=300 << 20)).stderr


def sparse_member(name, size, offset):
    """One byte at OFFSET, in a file that claims SIZE."""
    member = tarfile.TarInfo(name)
    member.size = 1
    member.pax_headers = {"GNU.sparse.size": str(size), "GNU.sparse.numblocks": "1",
                          "GNU.sparse.map": f"{offset},1"}
    return member.tobuf(tarfile.PAX_FORMAT) + bytes(512)


def test_a_sparse_member_cannot_outgrow_its_stated_size():
    Path("sparse.tar").write_bytes(sparse_member("perf.data", 10, 1 << 40) + bytes(1024))
    assert "larger than it states" in refusal("sparse.tar")


def test_an_inner_archive_shares_the_limit_of_the_outer_one():
    member = tarfile.TarInfo("large")
    member.size = 1 << 29
    archive("outer.tar.gz", {"perf.symbols.tar.bz2": member.tobuf() + bytes(1 << 20)}, "w:gz")
    assert "over 256 MiB, the limit" in refusal("outer.tar.gz")


def test_headers_count_towards_the_size_limit():
    folder = tarfile.TarInfo("folder")
    folder.type, folder.pax_headers = tarfile.DIRTYPE, {"comment": "x" * 900000}
    Path("headers.tar.gz").write_bytes(gzip.compress(gzip.compress(folder.tobuf(tarfile.PAX_FORMAT)) * 400))
    assert "over 256 MiB, the limit" in refusal("headers.tar.gz")


def test_members_and_the_folders_that_they_imply_are_limited():
    folder = tarfile.TarInfo("folder")
    folder.type = tarfile.DIRTYPE
    deep = b"".join(tarfile.TarInfo(f"{index}/" * 30 + "file").tobuf() for index in range(40))
    plain = gzip.compress(folder.tobuf() * 1000) * 199
    Path("many.tar.gz").write_bytes(plain + gzip.compress(deep + bytes(1024)))
    assert "limit of 200000 members" in refusal("many.tar.gz")


def test_links_in_a_directory_recording_bring_nothing_into_a_bundle():
    sampled("/gone", 0x1000).write("perf.data", threads=1)
    os.mkdir("private")
    Path("private/key").write_text("secret")
    os.symlink("../private", "perf.data/kcore_dir")
    run("bundle", "-o", "out.tar.zst")
    assert "key" not in tool("tar", "--zstd", "-tf", "out.tar.zst")
    os.rename("perf.data/data.0", "moved")
    os.symlink("../moved", "perf.data/data.0")
    assert "data.0: a link is not followed" in run("bundle", "-o", "out.tar.zst", status=1).stderr


def test_a_cut_bundle_and_a_compressed_recording_say_what_they_are():
    whole = archive(Path("whole.tar"), {"perf.data": bytes(100000)}).read_bytes()
    Path("cut.tar").write_bytes(whole[:50000])
    assert "cut.tar: the archive is damaged or incomplete" in run("script", "-i", "cut.tar", status=1).stderr
    Path("perf.data").write_bytes(needing_binary())
    tool("gzip", "perf.data")
    assert "decompress it" in run("script", "-i", "perf.data.gz", status=1).stderr


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, None])
def test_the_folder_goes_with_a_signal_or_a_closed_output(scratch, ending):
    archive("big.tar", {"perf.data": sampled("/gone", *range(4000)).to_bytes()})
    with subprocess.Popen([PERFDRILL, "script", "-qi", "big.tar"], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() and list(scratch.iterdir())
        process.send_signal(ending) if ending else process.stdout.close()
        process.wait(60)


def test_a_bundle_goes_by_its_own_name(scratch):
    data = builder.Recording()
    data.sample(0x1000)
    data.write("perf.data")
    bundle = bundle_and_leave()
    for command in ("diff", "--stdio", bundle, bundle), ("report", "--stdio", "-s", "file", "-i", bundle):
        text = run(*command).stdout
        assert bundle in text and str(scratch) not in text


def test_the_next_run_removes_what_a_killed_one_unpacked(scratch):
    data = builder.Recording()
    data.sample(1, count=5000)
    archive("in.tar", {"perf.data": data.write().read_bytes()})
    with subprocess.Popen([PERFDRILL, "script", "-i", "in.tar"], stdout=subprocess.PIPE) as first:
        first.stdout.readline()  # it now waits for room in the pipe
        run("report", "--stats")
        (folder,) = scratch.iterdir()
        first.kill()
    assert (folder / "perf.data").exists()
    others = scratch / "perfdrill-master"
    others.mkdir(0o700)
    run("report", "--stats")
    assert list(scratch.iterdir()) == [others]
    others.rmdir()
