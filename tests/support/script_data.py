"""The synthetic program that the tests of `script` sample."""
from .builder import Recording
from .elf import Elf
from .tool import run

BASE = 0x400000
MAIN, PARSE, HASH = BASE + 0x1000, BASE + 0x1100, BASE + 0x1200
# push %rbp; xor %eax,%eax; jne parse+9; nop; nop; nop; nop; ret
PARSE_CODE = bytes.fromhex("55 31c0 7504 90909090 c3")


def app_recording(fields=0, event="cycles", without=0, attr=None, **form):
    """Process 10, called app, runs ./app, with the functions main, parse and hash."""
    binary = Elf().function("main", 0x1000, 0x100).function("parse", 0x1100, 0x100, PARSE_CODE)
    path = binary.function("hash", 0x1200, 0x100).write("app")
    data = Recording(**form)
    if event:
        data.event(event, fields, without, **attr or {})
    else:
        data.event("dummy")
    data.comm(10, "app")
    data.mmap(10, BASE, 0x2000, str(path), build_id=binary.build_id)
    data.app = str(path)
    return data


def script(data, *words, **options):
    """The text of `script`, without warnings."""
    return run("script", "-q", "-i", data.write(), *words, **options).stdout


def words_of(text):
    """The lines that hold anything, with single spaces."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
