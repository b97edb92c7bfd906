"""Synthetic recordings of several hosts go into ClickHouse, and come back as folded stacks."""
import re
import shutil
import socket
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from support.call_scene import CallScene
from support.exports import export, folded_stacks, json_lines
from support.tool import need_programs, run

QUERIES = Path(__file__).parents[2] / "examples/clickhouse"
NOON = 1_718_020_800 * 10**9  # 2024-06-10 12:00:00 UTC
ODD_NAME = 'a;b"c\\d\'e\t幅'
SETTINGS = """<yandex>
<logger><level>warning</level><console>1</console></logger>
<listen_host>127.0.0.1</listen_host><tcp_port>{port}</tcp_port>
<path>{folder}/</path><mark_cache_size>10000000</mark_cache_size>
<users_config>config.xml</users_config>
<profiles><default/></profiles><quotas><default/></quotas>
<users><default><password/><networks><ip>127.0.0.1</ip></networks>
<profile>default</profile><quota>default</quota></default></users>
</yandex>"""


def record(host, parse, dated=True):
    """Samples at noon, and an hour later."""
    scene = CallScene(["main", "parse", "emit", ODD_NAME], event="cpu-clock:u")
    data = scene.data
    data.feature("HOSTNAME", data.string(host))
    if dated:
        data.feature("CLOCK_DATA", data.pack("IIQQ", 1, 1, NOON, 10**10))
    scene.sample("main;parse", parse, time=10**10).sample(["main", ODD_NAME], time=10**10)
    scene.sample("main;emit", 2, time=3610 * 10**9)
    return str(scene.write(host))


def test_samples_tell_their_host_build_and_time_of_day():
    line = json_lines("--samples", "--fleet", "-i", record("web-1", 1))[0]
    assert [*line][-4:] == ["count", "host", "build_id", "unix_ns"]
    assert (line["count"], line["host"], line["unix_ns"]) == (1, "web-1", NOON)
    assert len(line["build_id"]) == 40 and line["build_id"] in run("buildid-list", "-i", "web-1").stdout
    line = json_lines("--samples", "--host", "pod", "-i", record("db", 1, dated=False))[0]
    assert (line["host"], line["unix_ns"]) == ("pod", None)


@pytest.fixture
def ask(tmp_path):
    """Runs a query on a server of the test's own."""
    program = shutil.which("clickhouse-server") or "/usr/sbin/clickhouse-server"
    need_programs(program, "clickhouse-client")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    folder = tmp_path / "server"
    folder.mkdir()
    (folder / "config.xml").write_text(SETTINGS.format(port=port, folder=folder))

    def client(query, lines=""):
        command = ["clickhouse-client", "--host", "127.0.0.1", "--port", str(port), "--query", query]
        return subprocess.run(command, input=lines, capture_output=True, encoding="utf-8")

    def answer(query, lines=""):
        done = client(query, lines)
        assert not done.returncode, done.stderr
        return done.stdout

    with open("server.log", "w") as log:
        server = subprocess.Popen([program, f"--config-file={folder}/config.xml"], cwd=folder, stdout=log,
                                  stderr=log)
    try:
        deadline = time.monotonic() + 120
        while client("SELECT 1").returncode:
            assert server.poll() is None and time.monotonic() < deadline, Path("server.log").read_text()
            time.sleep(0.2)
        yield answer
    finally:
        server.kill()
        server.wait()


def test_the_round_trip_keeps_every_total(ask):
    def fetch(path, **values):
        query = (QUERIES / "folded.sql").read_text()
        for name, value in values.items():
            query, count = re.subn(f"'[^']*' AS {name}", f"'{value}' AS {name}", query)
            assert count == 1
        Path(path).write_text(ask(query))
        return folded_stacks("-i", path)

    ask((QUERIES / "table.sql").read_text())
    hosts = [record("web-1", 100), record("web-10", 400), record("db", 7, dated=False)]
    Path("imported").write_text("main;parse 5\n")
    for flags in [*(["-i", host] for host in hosts), ["-i", "imported", "--host", "other"]]:
        ask((QUERIES / "load.sql").read_text(), export("jsonl", "--samples", "--fleet", *flags))
    stacks = {host: folded_stacks("-i", host) for host in hosts}

    assert fetch("all") == sum(stacks.values(), Counter())
    assert fetch("old", wanted_hosts="web-1") == stacks["web-1"]
    assert fetch("new", wanted_hosts="web-10") == stacks["web-10"]
    assert fetch("counts", wanted_event="samples") == {("main", "parse"): 5}
    assert fetch("late", from_utc="2024-06-10 13:00:00", before_utc="2024-06-10 13:00:01") == {
        ("app", "main", "emit"): 4_000_000}
    assert fetch("early", before_utc="2024-06-10 13:00:00").total() == 502_000_000
    assert re.search(r"worse .* parse", run("diff", "--stdio", "old", "new").stdout)
