"""The time is in Python's library and interpreter, on behalf of dedupe."""
import copy


def dedupe(items):
    for _ in range(80):
        copy.deepcopy(items)  # slow


dedupe([[i] for i in range(1000)])
