"""The two checks, on the kernels in kernels/.

Each kernel NAME there has a fault and NAME_fixed is its corrected twin. A comment marks each line
that must get a warning, and the line of the note that gives the cause.
"""
import functools
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, require, run

KERNELS = Path(__file__).resolve().parent / "kernels"
LINT = BUILD / "clautoflush-lint"
FINDING = re.compile(
    r"^.*:(?P<warning>\d+):\d+: warning: .* in kernel '(?P<kernel>\w+)' \[(?P<check>.*)\]\n"
    r"(?:.*: note: reached through this call\n)*"
    r".*:(?P<cause>\d+):\d+: note: .*condition", re.MULTILINE)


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
def output(path):
    result = run([LINT, "-v", path], driver=None, preload=False)
    assert (result.status, result.err) == (1, "")
    return result.out


@pytest.mark.parametrize("path, kernel, marks", CASES)
def test_fault_is_flagged_and_its_twin_is_not(path, kernel, marks):
    found = [f for f in FINDING.finditer(output(path)) if f["kernel"] == kernel]
    assert {f["check"] for f in found} == {expected_check(path, kernel)}
    assert sorted(int(f["warning"]) for f in found) == sorted(marks["warning"])
    assert {int(f["cause"]) for f in found} == marks["cause"]
    assert re.search(rf"checked kernel '{kernel}_fixed': .* findings 0\n", output(path))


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
    require(shutil.which("oclgrind-kernel"), "oclgrind")
    assert "Work-group divergence detected" in run_on_oclgrind(path, kernel, tmp_path)
    assert run_on_oclgrind(path, kernel + "_fixed", tmp_path) == ""
