"""For tests: steps each example once in a run of the suite, and skips where that cannot be done."""
import functools
import tempfile

import pytest
from support.tool import need_programs

from .steps import CannotStep, step_example


@functools.cache
def _folder():
    return tempfile.TemporaryDirectory(prefix="perfdrill-stepper-")


@functools.cache
def stepped(name):
    """The Run of programs/NAME.c."""
    need_programs("cc", "nm", "objdump", "readelf")
    try:
        return step_example(name, _folder().name)
    except CannotStep as reason:
        pytest.skip(str(reason))
