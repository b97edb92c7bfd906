"""Files in the test's own home."""
import os
from pathlib import Path

PERFCONFIG = "../../.perfconfig"


def configure(text, name="config"):
    """NAME is relative to perfdrill's folder of configuration."""
    path = Path(os.environ["HOME"], ".config/perfdrill", name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
