"""Imports some of the standard library and fills fresh memory, for a recording of page faults."""
import importlib
import json

for name in ("re", "decimal", "argparse", "asyncio", "email.parser", "unittest", "xml.dom.minidom"):
    importlib.import_module(name)
text = json.dumps([{f"k{i}": [i, str(i), (i, float(i))]} for i in range(60000)])
print(len(json.loads(text)), len(sorted(text.split(","))))
