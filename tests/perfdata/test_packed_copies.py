"""A pipe or a compressed recording gives the plain file's output, from memory or a scratch file."""
import functools
import os
import random
import socket
import subprocess
from pathlib import Path

import pytest
from support import builder as b
from support.caps import capped
from support.program import START, Program
from support.tool import PERFDRILL, is_sanitized, run

FUNCTIONS = ("main", "parse", "scan", "emit")
FORMS = {"piped file": {}, "pipe": dict(pipe=True), "zstd": dict(compress=2, piece=60000),
         "piped zstd": dict(pipe=True, compress=1, piece=50001)}
COMMANDS = [("report", "--stdio"), ("report", "--stdio", "--sort", "sym,local_weight,time"),
            ("export", "--format", "csv", "--samples"), ("script", "-F", "+weight")]
NO_SCRATCH = {"TMPDIR": "absent"}


def recording(count, noise):
    """Stacks that change by NOISE bytes from one sample to the next. The mmap record comes last."""
    chance, program = random.Random(1), Program(*FUNCTIONS)
    data = b.Recording()
    data.event("cycles", b.CALLCHAIN | b.STACK_USER | b.WEIGHT, sample_stack_user=8192)
    data.comm(10, "app", time=1)
    stack = bytes(8192)
    for number in range(count):
        stack = (chance.randbytes(noise) + stack)[:8192]
        program.stack(data, ";".join(chance.choices(FUNCTIONS, k=chance.randint(1, 5))), stack=stack,
                      weight=number % 7, time=1000 + number * 1000 + chance.randrange(50_000))
    data.mmap(10, START, 0x2000, str(Path("app").resolve()), time=2)
    return data


def output(words, content, piped, **options):
    Path("perf.data").write_bytes(content * (not piped))
    done = run(*words, "-i", "-" if piped else "perf.data", stdin=content * piped, **options)
    return done.stdout.replace("standard input", "perf.data")


@pytest.mark.threads
@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_form_gives_the_plain_output_without_a_scratch_file(words):
    data = recording(1200, 256)
    plain = output(words, data.to_bytes(), False)
    assert "parse" in plain
    for name, form in FORMS.items():
        content = data.to_bytes(**form)
        assert output([*words, "--workers", 3], content, name != "zstd", env=NO_SCRATCH) == plain


@pytest.mark.parametrize("channel", [lambda: os.pipe2(os.O_DIRECT | os.O_CLOEXEC),
                                     lambda: [end.detach() for end in socket.socketpair()]],
                         ids=["pipe of packets", "socket"])
def test_other_channels_lose_nothing(channel):
    content = recording(4, 256).to_bytes(pipe=True)
    source, sink = channel()
    with open(sink, "wb") as writer, open(source, "rb") as reader:
        writer.write(content)
        writer.close()
        found = subprocess.check_output([PERFDRILL, *COMMANDS[2], "-i", "-"], stdin=reader, text=True)
    assert found == run(*COMMANDS[2], "-i", "-", stdin=content).stdout and "parse" in found


@functools.cache
def noise_in_forms():
    data = recording(3600, 8192)
    return data.to_bytes(), {name: data.to_bytes(**FORMS[name]) for name in ("pipe", "zstd")}


@pytest.mark.skipif(is_sanitized(), reason="sanitizers need more address space")
@pytest.mark.parametrize("form, workers", [("pipe", 1), ("zstd", 1), ("pipe", 3), ("zstd", 2)])
def test_past_an_eighth_of_the_memory_limit_a_scratch_file_takes_the_rest(form, workers):
    plain, forms = noise_in_forms()
    words, piped = [*COMMANDS[1], "--workers", workers], form == "pipe"
    Path("scratch").mkdir()
    assert (output(words, forms[form], piped, env={"TMPDIR": "scratch"}, **capped(memory_mb=200)) ==
            output(words, plain, False))

    done = run(*words, "-i", "-", stdin=forms[form], status=1, env={"TMPDIR": "scratch"},
               **capped(memory_mb=200, file_bytes=1 << 20))
    assert "cannot write its temporary copy in scratch" in done.stderr and not os.listdir("scratch")
    assert "set TMPDIR" in run(*words, "-i", "-", stdin=forms[form], status=1, env=NO_SCRATCH,
                               **capped(memory_mb=200)).stderr
