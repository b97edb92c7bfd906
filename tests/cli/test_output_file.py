"""Written files are whole or absent, never replace an input, and never go where another user says."""
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.builder import Recording
from support.caps import capped
from support.tool import PERFDRILL, need_programs, run

EXPORT = ("export", "-q", "--format", "jsonl", "--samples")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def recording(path="perf.data", **form):
    data = Recording()
    data.sample(1, count=200)
    return data.write(path, **form)


@pytest.mark.parametrize("output", ["folder/data", "folder/data.0", "symbolic", "hard"])
def test_no_file_of_the_input_is_replaced(output):
    recording("folder", threads=1)
    os.symlink("folder/data.0", "symbolic")
    os.link("folder/data", "hard")
    before = Path(output).read_bytes()
    assert "input" in run(*EXPORT, "-i", "folder", "-o", output, status=None).stderr
    assert Path(output).read_bytes() == before


def test_a_link_is_followed_and_a_private_file_stays_private():
    recording()
    Path("away").mkdir()
    Path("away/old").touch(0o600)
    os.symlink("old", "away/link")
    run(*EXPORT, "-o", "away/link")
    assert Path("away/link").is_symlink() and sorted(os.listdir("away")) == ["link", "old"]
    assert Path("away/old").read_text() == run(*EXPORT).stdout
    assert os.stat("away/old").st_mode & 0o777 == 0o600


@as_root
@pytest.mark.parametrize("output", ["planted", "through"])
@pytest.mark.parametrize("plant", [lambda at: os.symlink("precious", at), os.mkfifo], ids=["link", "fifo"])
def test_another_users_link_or_fifo_is_refused(plant, output):
    recording()
    Path("precious").write_text("kept")
    plant("planted")
    os.lchown("planted", 12345, -1)
    os.symlink("planted", "through")
    assert "another user's" in run(*EXPORT, "-o", output, status=1).stderr
    assert Path("precious").read_text() == "kept"


@as_root
def test_under_sudo_the_callers_link_is_followed():
    recording()
    os.symlink("target", "link")
    os.lchown("link", 12345, -1)
    run(*EXPORT, "-o", "link", env={"SUDO_UID": "12345"})
    assert Path("target").read_text() == run(*EXPORT).stdout


def test_standard_output_by_name_may_lose_its_reader():
    recording()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PERFDRILL, *EXPORT, "-o", "/dev/stdout"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_standard_output_by_name_is_appended_to():
    recording()
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run([PERFDRILL, *EXPORT, "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text() == "earlier\n" + run(*EXPORT).stdout


def test_the_longest_name_can_be_written():
    recording()
    run(*EXPORT, "-o", "n" * 255)
    assert Path("n" * 255).stat().st_size


@pytest.fixture(params=["nameless", "named"])
def drafts(request, tmp_path_factory):
    """The environment of a file system that has nameless files, or like NFS has none."""
    if request.param == "nameless":
        return {}
    need_programs("cc")
    library = tmp_path_factory.getbasetemp() / "no_nameless_files.so"
    if not library.exists():
        source = Path(__file__).parents[1] / "programs/no_nameless_files.c"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return {"LD_PRELOAD": str(library),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}


def test_a_full_disk_leaves_the_old_file(drafts):
    recording()
    Path("out").write_text("old")
    done = run(*EXPORT, "-o", "out", status=1, env=drafts, **capped(file_bytes=4096))
    assert "cannot write out: File too large" in done.stderr
    assert Path("out").read_text() == "old" and sorted(os.listdir()) == ["out", "perf.data"]
    run(*EXPORT, "-o", "out", env=drafts)
    assert Path("out").stat().st_size > 4096 and sorted(os.listdir()) == ["out", "perf.data"]


def test_a_folder_that_cannot_be_written_gets_a_message():
    recording()
    assert "cannot write absent/out: No such file" in run(*EXPORT, "-o", "absent/out", status=1).stderr


def test_a_read_only_folder_gets_a_message():
    recording()
    os.mkdir("closed", 0o500)
    need_programs("setpriv")
    bound = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if subprocess.run([*bound, "test", "!", "-w", "closed"], capture_output=True).returncode:
        pytest.skip("root cannot give up its right to write here")
    done = subprocess.run([*bound, PERFDRILL, *EXPORT, "-o", "closed/out"], capture_output=True, text=True)
    assert done.returncode == 1 and "cannot write closed/out: Permission" in done.stderr
    assert not os.listdir("closed")


def test_a_hangup_leaves_no_file(drafts):
    data = Recording()
    data.comm(1, "x" * 60000)
    content = data.to_bytes(pipe=True) + data.encode(data.entries[0]) * 40
    with subprocess.Popen([PERFDRILL, *EXPORT, "-i", "-", "-o", "out"], stdin=subprocess.PIPE,
                          env={**os.environ, **drafts, "TMPDIR": "."},
                          preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as export:
        export.stdin.write(content)  # more than a pipe holds, so the program is at work
        export.stdin.flush()
        assert len(os.listdir()) == bool(drafts)
        export.send_signal(signal.SIGHUP)
        assert export.wait() == -signal.SIGHUP
    assert not os.listdir()
