"""What the tests of the CI gate share."""
import re
from pathlib import Path

from harness import BUILD, LAUNCHER, run

HERE = Path(__file__).parent
GATE = BUILD / "tests/gate"
OWING = GATE / "owing-O2"

# "launch": "callers.c:14", from the comment that ends that line.
PLACES = {
    found[1]: f"{path.name}:{number}" for path in [*HERE.glob("*.c*"), HERE / "two_faults.py"]
    for number, line in enumerate(path.read_text().splitlines(), 1)
    if (found := re.search(r"(?:; +/\*|\)  #|0  #) ([a-z ]+?)(?: \*/)?$", line))}


def place(site):
    return f"{Path(site['file']).name}:{site['line']}"


def gated(*words, **settings):
    """Runs the launcher as a gate, whose status for a finding is 7."""
    return run([LAUNCHER, "--error-exitcode=7", *words], preload=False, **settings)


def findings(command, **settings):
    result = run(command, log="info", log_format="json", **settings)
    assert result.status == 0, result
    return result.messages("finding")
