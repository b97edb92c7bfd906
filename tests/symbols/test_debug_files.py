"""Separate debug files, source lines and inlined functions, on binaries that a compiler made."""
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.names import (INLINED, build_id_of, cache_entry, compile_inlining, names, offset_of, rows,
                           sampled, stacks, tool, warnings)
from support.tool import BUILD, PERFDRILL, ROOT, need_feature, need_programs


def inlined_at(spot, *flags, **mapping):
    return stacks(sampled("prog", spot, **mapping), "--inline", *flags, timeout=20)[0]


def split_off(debug_file, *flags):
    tool("objcopy", "--only-keep-debug", "prog", debug_file)
    tool("objcopy", "--strip-all", *flags, "prog")


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", []), ("gcc", ["-gdwarf-4"]), ("gcc", ["-gz"]), ("gcc", ["-flto"]), ("gcc", ["-gsplit-dwarf"]),
    ("gcc", ["-gsplit-dwarf", "-gdwarf-4"]), ("clang", []), ("clang", ["-gsplit-dwarf"]),
])
def test_inlines_and_lines(compiler, flags):
    spot = compile_inlining(*flags, compiler=compiler)
    assert inlined_at(spot) == INLINED
    assert rows("perf.data", "srcline,srcfile") == ["prog.c:2 prog.c"]
    assert rows("perf.data", "srcline", "--full-source-path") == [f"{Path('prog.c').absolute()}:2"]


def test_debug_sections_compressed_with_zstd():
    spot = compile_inlining()
    try:
        tool("objcopy", "--compress-debug-sections=zstd", "prog")
    except subprocess.CalledProcessError:
        pytest.skip("objcopy has no zstd")
    assert inlined_at(spot) == INLINED


def test_inlines_in_a_lambda_within_a_namespace():
    need_feature("libiberty")
    Path("prog.cc").write_text("""namespace engine {
        struct Part { __attribute__((always_inline)) static void step(int) {
            asm volatile(".globl spot\\n.hidden spot\\nspot: nop"); } };
        void run() { []() __attribute__((noinline)) { Part::step(1); }(); }
        }
        int main() { engine::run(); }""")
    tool("g++", "-O0", "-g", "-o", "prog", "prog.cc")
    assert inlined_at(offset_of("prog", "spot")) == [
        "engine::Part::step", "engine::run()::{lambda()#1}::operator()"]


@pytest.mark.parametrize("place", ["prog.dbg", ".debug/prog.dbg"])
@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_debug_link_is_followed_but_not_to_a_stale_file(place, flags):
    spot = compile_inlining(*flags)
    os.mkdir(".debug")
    split_off(place, f"--add-gnu-debuglink={place}")
    assert inlined_at(spot) == INLINED
    compile_inlining("-Dcarrier=impostor", *flags, output="other")
    tool("objcopy", "--only-keep-debug", "other", place)
    assert inlined_at(spot) == ["[unknown]"]


def test_the_debug_tree_and_the_cache_are_searched_by_build_id():
    spot = compile_inlining()
    build_id = build_id_of("prog")
    split_off("prog.dbg")
    cache_entry("cache", build_id).mkdir()
    shutil.copy("prog.dbg", cache_entry("cache", build_id) / "debug")
    assert inlined_at(spot, "--buildid-dir", "cache") == INLINED
    shutil.copy("prog.dbg", f"{cache_entry('root/usr/lib/debug', build_id)}.debug")
    shutil.copy("prog", "root/prog")
    assert stacks(sampled("/prog", spot), "--inline", "--symfs", "root") == [INLINED]


def test_mini_debug_info():
    spot = compile_inlining()
    split_off("mini")
    tool("objcopy", "--strip-debug", "mini")
    tool("xz", "mini")
    assert names(sampled("prog", spot)) == ["[unknown]"]
    tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", "prog")
    assert names("perf.data") == ["carrier"]


def test_names_shared_through_dwz_and_a_fifo_in_their_place():
    spot = compile_inlining()
    shutil.copy("prog", "twin")
    tool("dwz", "-m", "common", "-M", "common", "prog", "twin")
    assert inlined_at(spot) == INLINED
    os.remove("common")
    os.mkfifo("common")
    assert inlined_at(spot)[-1] == "carrier"


def test_a_fifo_in_place_of_a_dwo_file():
    spot = compile_inlining("-gsplit-dwarf")
    (split,) = Path().glob("*.dwo")
    split.unlink()
    os.mkfifo(split)
    assert inlined_at(spot) == ["carrier"]
    assert rows("perf.data", "srcline") == ["prog.c:2"]


WAIT_FOR_SERVER = """
import sys, time, urllib.request
for _ in range(300):
    try:
        sys.exit(not urllib.request.urlopen(sys.argv[1]).read())
    except OSError:
        time.sleep(0.1)
sys.exit("debuginfod never served the file")
"""


def need_network_namespace():
    need_feature("debuginfod")
    need_programs("unshare", "ip")
    if subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("no network namespaces")


def without_proxies():
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}


def test_debuginfod_is_asked_only_when_its_address_is_set():
    need_network_namespace()
    need_programs("debuginfod")
    os.mkdir("served")
    spot = compile_inlining(output="served/prog")
    build_id = build_id_of("served/prog")
    sampled("/gone/prog", spot, build_id=build_id).write("perf.data")
    ask = f"{shlex.quote(str(PERFDRILL))} script -F sym,ip --inline"
    script = f"""ip link set lo up
        debuginfod -p 8002 -d :memory: -c 1 -F served 2>log & server=$!
        trap 'kill $server' EXIT
        "$0" -c "$1" http://127.0.0.1:8002/buildid/{build_id}/debuginfo
        {ask} >without
        DEBUGINFOD_URLS=http://127.0.0.1:8002 {ask} >with"""
    tool("unshare", "-rn", "sh", "-ec", script, sys.executable, WAIT_FOR_SERVER, env=without_proxies(),
         timeout=120)
    assert "[unknown]" in Path("without").read_text()
    assert [line.split()[1] for line in Path("with").read_text().splitlines() if line.strip()] == INLINED


STALLED_DOWNLOAD = """
import socket, subprocess, time
from support.screen import Explorer
subprocess.run("ip link set lo up".split(), check=True)
server = socket.create_server(("127.0.0.1", 8002))
server.settimeout(60)
with Explorer("--no-inline", env={"DEBUGINFOD_URLS": "http://127.0.0.1:8002"}) as ui:
    ui.patient = False
    client, _ = server.accept()
    client.sendall(b"HTTP/1.1 200 OK\\r\\nContent-Length: 1000000\\r\\n\\r\\n" + bytes(1000))
    deadline = time.monotonic() + 60
    while "Downloading from debuginfod" not in ui.text:
        assert time.monotonic() < deadline
        time.sleep(0.1)
        ui.resize(80, 24)
    ui.press("q")
    assert ui.has_quit()
"""


def test_a_download_shows_on_screen_and_can_be_abandoned():
    need_network_namespace()
    sampled("/gone/prog", 0x1000, build_id=bytes(range(20))).write("perf.data")
    environment = {**without_proxies(), "PYTHONPATH": str(ROOT / "tests"), "PERFDRILL_BUILD": str(BUILD)}
    done = subprocess.run(["unshare", "-rn", sys.executable, "-Bc", STALLED_DOWNLOAD], env=environment,
                          capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("strip", ["--strip-all", "--strip-debug"])
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_health_names_a_stale_debug_file_as_a_mismatch(strip, build_id):
    spot = compile_inlining(f"-Wl,--build-id={build_id}")
    compile_inlining(f"-Wl,--build-id={build_id}", "-O0", output="older")
    tool("objcopy", "--only-keep-debug", "prog", "prog.debug")
    tool("objcopy", strip, "--add-gnu-debuglink=prog.debug", "prog")
    sampled("prog", spot).write("perf.data")
    assert warnings("perf.data", "-s", "sym,srcline") == ""
    tool("objcopy", "--only-keep-debug", "older", "prog.debug")
    said = warnings("perf.data", "-s", "sym,srcline")
    assert said.count("mismatch") == 1 and "prog.debug is of another build" in said
