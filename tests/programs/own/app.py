"""The time is in Python's library and interpreter, on behalf of dedupe."""
import copy


def dedupe(items):
    for _ in range(150):
        copy.deepcopy(items)  # slow


dedupe([[i] for i in range(1000)])
