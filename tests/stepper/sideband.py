"""The records that name a stepped program and place its code."""
import re
import subprocess
from pathlib import Path

from support.builder import Recording

from .steps import PID

CPUID = "GenuineIntel,6,85,4"
PARENT = 3999


def new_recording(tool, program):
    return Recording(cpuid=CPUID, cmdline=("synthetic", tool, "made by single-stepping", program.name))


def add_map(data, mapping, rename=None, **where):
    """RENAME maps a file's name to the path to record; it also leaves the other files out."""
    if not mapping.path.startswith("/") or mapping.path == "//anon":
        return
    path = rename.get(Path(mapping.path).name) if rename else mapping.path
    if path:
        notes = subprocess.check_output(["readelf", "-n", mapping.path], text=True)
        if build_id := re.search(r"Build ID: (\w+)", notes):
            data.build_id(path, build_id[1])
        data.mmap(PID, mapping.start, mapping.end - mapping.start, path, mapping.offset, **where)


def add_program(data, run, time, rename=None):
    data.comm(PID, run.program.name, exec=True, time=time)
    for mapping in run.maps:
        add_map(data, mapping, rename, time=time)
