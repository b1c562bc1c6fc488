"""piglit's OpenCL API and custom tests, each with the library and without. Some fail or crash on
a bare driver, so the bare run is the standard. `make soak` runs this file; `make test` does not."""
import json
import re
from pathlib import Path

import pytest

from harness import require, run

PROGRAMS = {program.name: program for kind in ("api", "custom")
            for program in sorted(Path("/usr/lib").glob(f"*/piglit/bin/cl-{kind}-*"))}
each_driver = pytest.mark.parametrize("driver", ["pocl", "rusticl"])


def outcome(name, **settings):
    """The exit status, and the names of what passed: the subtests, and "result" for the whole."""
    result = run([PROGRAMS[name]], **settings)
    verdicts = {}
    for line in map(json.loads, re.findall(r"^PIGLIT: (.*)$", result.out, re.MULTILINE)):
        verdicts.update(line.get("subtest", line))
    return result.status, {part for part, verdict in verdicts.items() if verdict == "pass"}


@each_driver
def test_piglit_reaches_the_driver(driver):
    """Otherwise every test below would be skipped."""
    require(PROGRAMS, "piglit")
    assert outcome("cl-custom-run-simple-kernel", driver=driver, preload=False) == (0, {"result"})


@each_driver
@pytest.mark.parametrize("name", PROGRAMS)
def test_no_worse_than_bare(name, driver):
    bare_status, bare_passed = outcome(name, driver=driver, preload=False)
    status, passed = outcome(name, driver=driver)
    assert status in (0, bare_status) and passed >= bare_passed
    if not passed:
        pytest.skip(f"nothing in it passes on {driver}, with the library or without")
