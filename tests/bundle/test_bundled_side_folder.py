"""A bundle takes along the side folder that belongs to its recording, and no other."""
import shutil

from support.program import Program
from support.side_folder import SideFolder
from support.tool import need_feature, run


def record(count):
    app = Program("work")
    data = app.recording()
    app.stack(data, "work", count=count)
    data.write("before.data")


def test_the_side_folder_goes_along():
    need_feature("libarchive")
    record(1)
    side = SideFolder()
    side.outcome(status=3)
    folder = side.write("before.data")
    run("bundle", "-i", "before.data", "-o", "own.tar.zst")
    record(2)
    assert ".side" not in run("bundle", "-v", "-i", "before.data", "-o", "other.tar.zst").stderr
    shutil.rmtree(folder)
    assert "failed with status 3" in run("report", "--stdio", "-i", "own.tar.zst").stderr
