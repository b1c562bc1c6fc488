"""Makes support/ importable from every folder, and ends the run with the counts."""
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("support")))


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error"))
        print(f"{passed} passed, {failed + errors} failed")
