"""An interpreter's many hot functions. Runs for the given seconds of CPU time."""
import argparse
import ast
import decimal
import inspect
import json
import re
import sys
import time
import zlib

SOURCE = inspect.getsource(argparse)
while time.process_time() < float(sys.argv[1]):
    tree = ast.parse(SOURCE)
    compile(tree, "argparse", "exec")
    text = ast.dump(tree)
    zlib.compress(json.dumps(json.loads(json.dumps(re.findall(r"\w+", text)))).encode())
    sum(decimal.Decimal(number).sqrt() for number in range(500))
