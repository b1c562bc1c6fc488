"""The probe on each real driver. What it says is the table in docs/drivers.md."""
import json
import re

import pytest

from harness import LAUNCHER, REAL_DRIVERS, ROOT, TIMEOUT, run


def documented(platform, version):
    """The cells after the first two, in each row for that driver. A row may list versions."""
    table = re.search(r"^\| Platform.*?\n\n", (ROOT / "docs/drivers.md").read_text(), re.S | re.M)
    rows = [line.strip("| ").split(" | ") for line in table[0].splitlines()]
    return [row[2:] for row in rows if row[0] == platform and version in re.split("[,; ]", row[1])]


@pytest.mark.parametrize("driver", [*REAL_DRIVERS, "xrt"])
def test_all_is_cured_and_the_manual_agrees(driver):
    result = run([LAUNCHER, "--probe", "--log-format=json"], driver=driver, preload=False,
                 timeout=3 * TIMEOUT)
    survey = json.loads(result.out)
    assert (result.status, survey["uncured"], survey["harmed"]) == (0, 0, 0), survey["message"]
    assert survey["work"] == ("markers" if driver == "xrt" else "kernels")

    version = re.search(r"\d+(\.\d+)*", survey["version"])[0]
    found = [", ".join(survey["hangs_on"]) or "nothing", str(survey["cured"]), "0", "0",
             f"`{survey['rules']}`"]
    rows = documented(survey["driver"], version)
    if not rows:
        pytest.skip(f"the manual has no row for version {version}; it would be {found}")
    assert rows == [found], survey["message"]
