"""What the tests of the `owing` program share."""
from pathlib import Path

from harness import BUILD, LAUNCHER, run
from places import places

HERE = Path(__file__).parent
FINDINGS = BUILD / "tests/findings"
OWING = FINDINGS / "owing-O2"
PLACES = places(*(f"findings/{name}" for name in (
    "blocked.cpp", "callers.c", "endings.c", "extension.cpp", "leftovers.c", "plugin.c",
    "redirections.c", "two_faults.py")))


def gated(*words, **settings):
    """Runs the launcher as a gate, whose status for a finding is 7."""
    return run([LAUNCHER, "--mode=fix", "--error-exitcode=7", *words], preload=False, **settings)


def findings(command, **settings):
    result = run(command, log="info", log_format="json", **settings)
    assert result.status == 0, result
    return result.messages("finding")
