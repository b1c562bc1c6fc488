"""The two checks, on the kernels in kernels/.

Each kernel NAME there has a fault and NAME_fixed is its corrected twin. A comment marks each line
that a finding must name: "warning" the barrier or loop that may hang, and "cause" the condition or
poll behind it.
"""
import functools
import json
import re
from pathlib import Path

import pytest
from harness import require_driver, run
from linting import lint

KERNELS = Path(__file__).resolve().parent / "kernels"
# Two groups of 8, as on Oclgrind below.
LAUNCH = ("--global-size=16", "--local-size=8", "--arg=n=5", "--arg=size=5")


def read_cases(path):
    """Yields each faulty kernel's name and marked lines, those of the helpers above it included."""
    marks = {"warning": set(), "cause": set()}
    for number, line in enumerate(path.read_text().splitlines(), 1):
        for mark in re.findall("warning|cause", line.partition("//")[2]):
            marks[mark].add(number)
        if twin := re.match(r"kernel void (\w+)_fixed\(", line):
            yield twin[1], marks
            marks = {"warning": set(), "cause": set()}


def expected_check(path, kernel):
    spins = path.stem in ("diffusion", "spins") or kernel.startswith("spin_")
    return "spin-wait" if spins else "divergent-barrier"


CASES = [pytest.param(path, kernel, marks, id=f"{path.stem}-{kernel}")
         for path in sorted(KERNELS.glob("*.cl")) for kernel, marks in read_cases(path)]
# Oclgrind 21.10 cannot run OpenCL C 2.0's work-group functions or generic pointers.
BARRIER_CASES = [pytest.param(path, kernel, id=kernel)
                 for path in (KERNELS / "rotation.cl", KERNELS / "barriers.cl")
                 for kernel, _ in read_cases(path)]


@functools.lru_cache(maxsize=None)
def report(path, *options):
    result = lint("--format=json", "-v", *options, path)
    assert result.status == 1, result
    return json.loads(result.out)["findings"], result.err


def findings(path, kernel, *options):
    found, checked = report(path, *options)
    assert f"checked kernel '{kernel}'" in checked
    return [finding for finding in found if finding["kernel"] == kernel]


def marked_lines(found):
    def notes(words):
        return {note["line"] for f in found for note in f["notes"] if words in note["message"]}
    lines = {finding["line"] for finding in found}
    assert len(lines) == len(found)
    if found[0]["check"] == "spin-wait":
        return {"warning": lines, "cause": notes("its condition reads this")}
    return {"warning": notes("decides who reaches") or lines, "cause": lines}


@pytest.mark.parametrize("path, kernel, marks", CASES)
def test_fault_is_flagged_and_its_twin_is_not(path, kernel, marks):
    found = findings(path, kernel)
    assert {f["check"] for f in found} == {expected_check(path, kernel)}
    assert marked_lines(found) == marks
    assert not any(f["certain"] for f in found)
    assert findings(path, kernel + "_fixed") == []


# What these test is loaded, or is no integer.
DATA_DECIDES = """loaded_value loaded_trip_count atomic_ticket private_array private_array_in_branch
    private_pointer_table builtin_result own_range value_of_last_trip""".split()


@pytest.mark.parametrize("path, kernel", BARRIER_CASES)
def test_the_launch_that_diverges_on_oclgrind_makes_a_finding_certain(path, kernel):
    found = findings(path, kernel, *LAUNCH)
    assert found and any(f["certain"] for f in found) == (kernel not in DATA_DECIDES)
    assert findings(path, kernel + "_fixed", *LAUNCH) == []


def run_on_oclgrind(path, kernel, folder):
    """Launches two groups of 8 on the numbers 0 to 63, with n = 5. Returns the complaints."""
    launch = folder / "launch.sim"
    launch.write_text(f"{path.name}\n{kernel}\n16 1 1\n8 1 1\n"
                      "<size=256 int range=0:1:63>\n<size=4 int> 5\n")
    # Unoptimised, or its compiler merges the barriers of two arms.
    command = ["oclgrind-kernel", "--build-options", "-cl-opt-disable", launch]
    result = run(command, cwd=path.parent, driver=None, preload=False)
    assert result.status == 0, result.err
    return result.err


@pytest.mark.parametrize("path, kernel", BARRIER_CASES)
def test_oclgrind_agrees(path, kernel, tmp_path):
    require_driver("oclgrind")
    assert "Work-group divergence detected" in run_on_oclgrind(path, kernel, tmp_path)
    assert run_on_oclgrind(path, kernel + "_fixed", tmp_path) == ""
