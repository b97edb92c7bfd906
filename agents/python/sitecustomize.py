"""`perfdrill record` puts this folder on PYTHONPATH. It has Python 3.12 and later name their
functions, and then gives way to the program's own sitecustomize. Any Python from 2.7 may run it."""
import os
import sys


def load_guard(folder):
    # type: (str) -> None
    """The guard does its work as it is loaded, and then declines to be a module."""
    import _imp
    from _frozen_importlib import ModuleSpec  # type: ignore
    try:
        _imp.create_dynamic(ModuleSpec("guard", None, origin=folder + "/perfdrill-python.so"))
    except ImportError:
        pass


def main():
    # type: () -> None
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    sys.path_importer_cache.pop(folder, None)
    if sys.version_info >= (3, 12) and hasattr(sys, "activate_stack_trampoline"):
        load_guard(folder)
    # If there is no other, `site` expects the ImportError. Python 2 empties a module that nobody holds.
    itself = sys.modules.pop(__name__)
    __import__(itself.__name__)


main()
