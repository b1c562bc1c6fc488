"""The controls of test_habits.py and test_check_oracle.py: a wrong library is caught."""
import re

import pytest

from comparing import compare
from harness import BUILD

SEQUENTIAL = ["--threads", 1, "--without", "callbacks,queue_releases"]


def compare_wrong(mistake, options):
    return compare([*SEQUENTIAL, *options], 0, 1000, library=BUILD / f"tests/random/{mistake}.so")


@pytest.mark.parametrize("mistake, options, verdict", [
    ("does_nothing", [], "not cured"),
    ("does_nothing", ["--check", 10], "deadlocks, but no finding"),
    ("always_finds", ["--check", 10], "ends, but a finding"),
    ("flushes_at_query", ["--faults", "eager,flush_waits_for_gates"],
     "hangs only with the library"),
    ("finishes_with_marker", ["--faults", "eager,finish_returns_error"],
     "another result with the library"),
])
def test_a_mistake_is_caught(mistake, options, verdict):
    counts, report = compare_wrong(mistake, [*options, "--reduce", 0])
    assert counts[verdict] == counts["failed"] > 0, report


def test_a_failure_comes_with_a_reduced_plan():
    _, report = compare_wrong("flushes_at_query", ["--faults", "eager,flush_waits_for_gates"])
    assert 3 <= len(re.findall(r"^ +\d+  thread \d:", report, re.MULTILINE)) <= 10, report
