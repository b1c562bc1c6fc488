"""The probe on each real driver. What it says is the table in docs/drivers.md."""
import json
import re

import pytest

from harness import LAUNCHER, REAL_DRIVERS, ROOT, TIMEOUT, run


def table_row(survey):
    """As its two halves: which driver it is, and what was found."""
    version = re.search(r"\d+(\.\d+)*", survey["version"])[0]
    return f"| {survey['driver']} | {version} |", " {} | {} | {} | {} | `{}` |".format(
        ", ".join(survey["hangs_on"]) or "nothing",
        *(survey[field] for field in ("cured", "uncured", "harmed", "rules")))


@pytest.mark.parametrize("driver", [*REAL_DRIVERS, "xrt"])
def test_all_is_cured_and_the_manual_agrees(driver):
    result = run([LAUNCHER, "--probe", "--log-format=json"], driver=driver, preload=False,
                 timeout=3 * TIMEOUT)
    survey = json.loads(result.out)
    assert (result.status, survey["uncured"], survey["harmed"]) == (0, 0, 0), survey["message"]
    assert survey["work"] == ("markers" if driver == "xrt" else "kernels")

    which, found = table_row(survey)
    table = re.search(r"^\| Platform.*?\n\n", (ROOT / "docs/drivers.md").read_text(), re.S | re.M)
    documented = [line for line in table[0].splitlines() if line.startswith(which)]
    if not documented:
        pytest.skip(f"the manual has no row for this version; it would be {which}{found}")
    assert documented == [which + found], survey["message"]
