"""Gives each test an empty folder and home, and closes the run with a plain count."""
import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def hermetic(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    for name in ("XDG_CONFIG_HOME", "DEBUGINFOD_URLS", "NO_COLOR", "TMUX",
                 "PERF_CONFIG", "PERF_BUILDID_DIR", "PERF_EXEC_PATH", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped"))
        print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" * bool(skipped)))
