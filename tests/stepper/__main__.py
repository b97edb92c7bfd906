"""Makes a synthetic recording of a real program by single-stepping it. Run from the tests folder:

    python3 -m stepper branches OUTPUT PROGRAM      as by perf record -b
    python3 -m stepper trace OUTPUT PROGRAM         as by perf record -e intel_pt/cyc/u

PROGRAM is a path, or a name in stepper/programs, which is then built beside OUTPUT.
"""
import argparse
import sys
import tempfile
from pathlib import Path

from .intel_pt import record_trace
from .lbr import record_branches
from .packets import Config
from .steps import HERE, CannotStep, step, step_example


def parse_arguments():
    parser = argparse.ArgumentParser("stepper", description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["branches", "trace"])
    parser.add_argument("output", type=Path)
    parser.add_argument("program")
    parser.add_argument("--pipe", action="store_true", help="write the pipe format")
    parser.add_argument("--per-cpu", action="store_true", help="trace: by CPU, with context switches")
    parser.add_argument("--replay", nargs=2, metavar=("FUNCTION", "BRANCHES"),
                        help="trace: repeat a call of FUNCTION until there are so many branches")
    parser.add_argument("--period", type=int, default=101, help="branches: the cycles between samples")
    parser.add_argument("--recorded-path", help="branches: record only the program, and under this path")
    return parser.parse_args()


def main():
    options = parse_arguments()
    if (HERE / f"programs/{options.program}.c").exists():
        run = step_example(options.program, options.output.parent)
    else:
        with tempfile.TemporaryDirectory() as folder:
            run = step(options.program, folder=folder)
    if options.kind == "branches":
        rename = {run.program.name: options.recorded_path} if options.recorded_path else None
        data, _ = record_branches(run, options.period, rename=rename, only_program=bool(rename))
    elif options.replay:
        data, _ = record_trace(run, Config(psb_bytes=16384), options.per_cpu, slice_blocks=10**6,
                               keep_truth=False, replay=(options.replay[0], int(options.replay[1])))
    else:
        data, _ = record_trace(run, per_cpu=options.per_cpu)
    data.write(options.output, pipe=options.pipe)


if __name__ == "__main__":
    try:
        main()
    except CannotStep as reason:
        sys.exit(f"stepper: {reason}")
