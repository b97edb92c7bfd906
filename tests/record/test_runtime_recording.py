"""One plain `record` of Python, Node, Java and .NET, each with a planted slow function."""
import glob
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from support.runtimes import need_java_17, need_python, output_of
from support.screen import eventually
from support.side_folder import COMMAND, read_notes
from support.tool import PERFDRILL, need_programs, need_recording, run

RECORD = ("record", "--no-open", "-N", "--no-bpf-event")
VARIABLES = ("PYTHONPATH", "PYTHONPERFSUPPORT", "NODE_OPTIONS", "JDK_JAVA_OPTIONS", "DOTNET_PerfMapEnabled")
SOURCES = {
    "app.py": """import os
def dedupe(items):
    kept = []
    for item in items:
        if item not in kept:
            kept.append(item)
def main():
    if os.fork():
        os.wait()
    else:
        dedupe(range(6000))
main()
""",
    "app.js": """function dedupe(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum = (sum * 31 + i) % 1000003;
  return sum;
}
function main() { dedupe(3e7); }
main();
if (process.argv[2]) { require("fs").writeSync(1, "ready\\n"); for (;;); }
""",
    "App.java": """public class App {
  static long dedupe(int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum = (sum * 31 + i) % 1000003;
    return sum;
  }
  static void once() {
    for (int i = 0; i < 300; i++) dedupe(200000);
  }
  public static void main(String[] words) throws Exception {
    while (!new String(java.nio.file.Files.readAllBytes(new java.io.File("/proc/self/maps").toPath()))
           .contains("/jit-")) Thread.sleep(10);
    once();
    System.out.println("ready");
    if (words.length > 0) { new java.io.File("ready").createNewFile(); Thread.sleep(600000); }
  }
}""",
    "App.cs": """class App {
  static long Dedupe(int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum = (sum * 31 + i) % 1000003;
    return sum;
  }
  static int Main() { return Dedupe(60000000) < 0 ? 1 : 0; }
}""",
}


@pytest.fixture(autouse=True)
def programs(monkeypatch):
    need_recording()
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name, text in SOURCES.items():
        Path(name).write_text(text)


def need_java():
    need_java_17()
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "App.java"], check=True)


def need_dotnet(monkeypatch):
    need_programs("dotnet")
    monkeypatch.setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
    sdk = re.findall(r"(\S+) \[(.*)\]", output_of("dotnet", "--list-sdks"))
    if not sdk:
        pytest.skip("the .NET SDK is not installed")
    version, folder = re.findall(r"NETCore.App (\S+) \[(.*)\]", output_of("dotnet", "--list-runtimes"))[-1]
    subprocess.run(["dotnet", f"{sdk[-1][1]}/{sdk[-1][0]}/Roslyn/bincore/csc.dll", "-nologo", "-optimize",
                    "App.cs", f"-r:{folder}/{version}/System.Private.CoreLib.dll", "-out:App.dll"],
                   check=True)
    Path("App.runtimeconfig.json").write_text(
        '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "%s"}}}' % version)


def stacks(recording="perf.data"):
    return run("export", "-q", "-i", recording, "--format", "folded").stdout


def gathered():
    return sorted(re.sub(r"\d+", "N", name) for name in os.listdir("perf.data.side") if name != "run")


def litter():
    pids = {int.from_bytes(note[:4], "little") for its, note in read_notes("perf.data") if its == COMMAND}
    pids |= {int(pid) for pid in re.findall(r"\d+", " ".join(os.listdir("perf.data.side")))}
    patterns = ["**/isolate*", "jit-*", "sub/jit-*", "perf.data.side.*"]
    patterns += [f"/tmp/*-{pid}.{suffix}" for pid in pids for suffix in ("map", "dump")]
    patterns += [f"/tmp/.java_pid{pid}" for pid in pids]
    return [path for pattern in patterns for path in glob.glob(pattern, recursive=True)]


def record_script(script, **options):
    return run(*RECORD, "--", "sh", "-c", script + "; true", **options)


def test_python_and_its_forked_child():
    record_script(f"{shlex.quote(need_python())} app.py")
    assert re.search(r"_start;.*py::<module>:.*py::main:.*py::dedupe:\S*app.py", stacks())
    assert set(gathered()) == {"perf-N.map"} and not litter()
    assert "Python" not in run("report", "--stdio").stderr


def test_a_python_that_outlasts_the_recording_leaves_nothing():
    Path("stay.py").write_text("""import os, time
os.mkdir("ready")
while not os.access("go", os.F_OK): time.sleep(0.01)
(lambda: os.mkdir("done"))()
""")
    try:
        record_script(f"{shlex.quote(need_python())} stay.py >/dev/null 2>&1 & "
                      "until [ -e ready ]; do sleep 0.1; done")
    finally:
        Path("go").touch()
    eventually(Path("done").exists)
    assert "perf-N.map" in gathered() and not litter()


def test_node_with_its_lines_and_in_a_bundle():
    need_programs("node")
    record_script("mkdir sub; cd sub; node ../app.js")
    assert gathered() == ["jit-N.dump", "perf-N.map"] and not litter()
    assert "app.js:3" in run("report", "--stdio", "-g", "none", "--no-children", "-s", "srcline").stdout
    assert re.search(r"JS:main \S*app.js:6.*;JS:dedupe \S*app.js:1", stacks())
    Path("elsewhere").mkdir()
    for name in "perf.data", "perf.data.side":
        Path(name).rename(Path("elsewhere", name.replace("perf.data", "moved")))
    assert "JS:dedupe" in stacks("elsewhere/moved")


def test_java_with_lines_and_a_method_that_is_never_compiled():
    need_java()
    record_script("java App")
    assert re.search(r"JavaMain;.*App.main\(java.lang.String\[\]\);void App.once\(\);long App.dedupe\(int\)",
                     stacks())
    assert "App.java:4" in run("report", "--stdio", "-g", "none", "--no-children", "-s", "srcline").stdout
    assert gathered() == ["jit-N.dump"] and not litter()


def test_a_java_class_with_parentheses_in_its_name():
    Path("App.java").write_text(SOURCES["App.java"].replace(
        "static void once()", "static class Odd_1_ {} static Odd_1_ same(Odd_1_ odd, int n) { return odd; }"
        "static void once()"))
    need_java()
    Path("App.class").write_bytes(Path("App.class").read_bytes().replace(b"Odd_1_", b"Odd(1)"))
    record_script("java App")
    [dump] = Path("perf.data.side").glob("jit-*.dump")
    assert b"App$Odd(1) App.same(App$Odd(1), int)\0" in dump.read_bytes()


def test_java_refuses_and_accepts_what_it_does_unrecorded():
    need_java()
    assert "Unrecognized VM option" in run(*RECORD, "--", "java", "-XX:+Misspelt", "App", status=1).stderr
    subprocess.run(["jar", "-J-XX:TieredStopAtLevel=1", "cf", "app.jar", "App.class"], check=True)
    run(*RECORD, "--", "java", "-XX:ArchiveClassesAtExit=app.jsa", "-cp", "app.jar", "App")
    assert Path("app.jsa").exists()


def test_dotnet_with_the_caller_of_a_replaced_loop(monkeypatch):
    need_dotnet(monkeypatch)
    record_script("dotnet App.dll")
    hottest = max(stacks().splitlines(), key=lambda line: int(line.split()[-1]) * ("Dedupe" in line))
    assert re.search(r"App::Main\(\);.*App::Dedupe", hottest)
    assert gathered() == ["jit-N.dump", "perf-N.map"] and not litter()


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_jvm_that_is_killed_or_outlasts_the_recording_has_names_and_leaves_nothing(is_killed):
    need_java()
    record_script("java App stay >/dev/null 2>&1 & echo $! >pid; until [ -e ready ]; do sleep 0.1; done" +
                  "; kill -9 $!; wait" * is_killed)
    if not is_killed:
        os.kill(int(Path("pid").read_text()), signal.SIGTERM)
    assert "App.dedupe" in stacks()
    eventually(lambda: not litter())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_names_stay_and_litter_goes_however_we_end(ending):
    need_programs("node")
    with subprocess.Popen([PERFDRILL, *RECORD, "node", "app.js", "stay"], stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == b"ready\n"
        recorder.send_signal(ending)
    eventually(lambda: Path("perf.data.side/run").exists() and not litter())
    assert "JS:dedupe" in stacks()


def test_files_that_we_did_not_cause_stay():
    need_programs("node")
    Path("isolate-0x1-1-v8.log").write_text("v8-version,1")
    record_script("node --perf-basic-prof -p process.pid >pid; echo 1 1 own >/tmp/perf-$$.map; echo $$ >>pid")
    maps = [Path(f"/tmp/perf-{pid}.map") for pid in Path("pid").read_text().split()]
    stayed = [path.exists() for path in maps]
    for path in maps:
        path.unlink(missing_ok=True)
    assert stayed == [True, True] and gathered() == ["jit-N.dump"] and Path("isolate-0x1-1-v8.log").exists()


def environment_of(*flags, **env):
    done = run(*RECORD, *flags, "--", "env", env=env)
    return dict(re.findall(rf"^({'|'.join(VARIABLES)})=(.*)", done.stdout, re.M)), done.stderr


def test_the_users_variables_are_added_to_and_never_replaced():
    seen, said = environment_of(NODE_OPTIONS="--no-warnings", JDK_JAVA_OPTIONS="-Xmx1g",
                                PYTHONPERFSUPPORT="0")
    assert seen["NODE_OPTIONS"].startswith('--no-warnings "--perf-prof"') and seen["PYTHONPERFSUPPORT"] == "0"
    assert seen["JDK_JAVA_OPTIONS"].endswith("AgentLoading -Xmx1g") and "PYTHONPATH" not in seen
    assert seen["DOTNET_PerfMapEnabled"] == "1"
    assert said.count("--no-runtimes") == 1 and "PYTHON" not in said
    assert re.fullmatch(r"/\S+:mine", environment_of(PYTHONPATH="mine")[0]["PYTHONPATH"])


@pytest.mark.parametrize("minor, has_frames", [(3, False), (4, True)])
def test_an_early_node_12_is_spared_the_option_that_it_refuses(minor, has_frames):
    Path("include/node").mkdir(parents=True)
    Path("include/node/node_version.h").write_text(
        f"#define NODE_MAJOR_VERSION 12\n#define NODE_MINOR_VERSION {minor}\n")
    Path("bin").mkdir()
    Path("bin/node").touch(0o755)
    options = environment_of(PATH=f"{Path('bin').resolve()}:{os.environ['PATH']}")[0]["NODE_OPTIONS"]
    assert "--perf-prof" in options and ("--interpreted-frames" in options) == has_frames


def test_the_flag_leaves_the_environment_alone():
    seen, said = environment_of("-g", "--no-runtimes")
    assert not seen and "adding" not in said
