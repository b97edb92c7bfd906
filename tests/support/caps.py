"""Caps on what the program under test may use."""
import resource
import signal

from support.tool import is_sanitized


def capped(memory_mb=None, file_bytes=None, open_files=None):
    """Options for `run` or `subprocess`. CPU time is always capped."""
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if memory_mb and not is_sanitized():
            resource.setrlimit(resource.RLIMIT_AS, (memory_mb << 20,) * 2)
        if file_bytes:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes,) * 2)
        if open_files:
            resource.setrlimit(resource.RLIMIT_NOFILE, (open_files,) * 2)
    return dict(preexec_fn=apply, restore_signals=False)
