"""piglit's OpenCL API and custom tests, each with the library and without. Some fail or crash on
a bare driver, so the bare run is the standard. `make soak` runs this file; `make test` does not."""
import re
from pathlib import Path

import pytest

from harness import require, run

PROGRAMS = sorted(program for kind in ("api", "custom")
                  for program in Path("/usr/lib").glob(f"*/piglit/bin/cl-{kind}-*"))


def outcome(program, **settings):
    """The exit status, and the results of the test and its subtests."""
    result = run([program], **settings)
    if result.status < 0:  # bare Rusticl too crashes in exit, in about one run of 300
        result = run([program], **settings)
    return result.status, re.findall(r"^PIGLIT: (.*)$", result.out, re.MULTILINE)


def test_piglit_is_there():
    require(PROGRAMS, "piglit")


@pytest.mark.parametrize("driver", ["pocl", "rusticl"])
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_no_worse_than_bare(program, driver):
    preloaded = outcome(program, driver=driver)
    bare = outcome(program, driver=driver, preload=False)
    assert preloaded == bare or (preloaded[0] == 0 and preloaded[1][-1:] == ['{"result": "pass" }'])
