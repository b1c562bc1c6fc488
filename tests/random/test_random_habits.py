"""Random programs on a driver that has a bad habit, and a name that the library does not know.

Whatever ends bare must end with the library, with the same data and return codes. Whatever would
end if that driver submitted at once must be cured.
"""
import pytest

from comparing import SOAK, compare

GATES, COMPLETION = "flush_waits_for_gates", "flush_waits_for_completion"
ANGLE = f"flushes_dependencies,{GATES},locks_in_flush,callbacks_hold_lock"

# Some programs need a flush while a gate is closed, and later enqueue before they open it. Where
# that flush keeps the enqueue out, nothing cures them.
NOT_ALL_CURABLE = ["--allow-uncured"]

# Rusticl 25.0, whose failures spread along a queue, has no out-of-order queues.
IN_ORDER = ["--without", "out_of_order"]

HABITS = {
    "none": [],
    "null_marker": [],
    GATES: [],
    COMPLETION: [],
    f"eager,{COMPLETION}": [],
    f"{GATES},locks_in_flush": NOT_ALL_CURABLE,
    ANGLE: NOT_ALL_CURABLE,
    "callbacks_hold_lock": [],
    "finish_holds_lock": [],
    "finish_returns_error": [],
    "flushes_dependencies,finish_returns_error,failure_sticks": IN_ORDER,
    "finish_locks_after_flush": [],
}


@pytest.mark.parametrize("habit", HABITS)
def test_no_harm_and_every_cure(habit):
    count = 2000 if SOAK else 60
    options = ["--faults", habit.replace("none", ""), *HABITS[habit]]
    counts, report = compare(options, 100000 * list(HABITS).index(habit), count, grace_ms=30)
    assert counts["failed"] == 0, report
    assert counts["ends alike"] > count / 5, report
    assert counts["cured"] > count / 10 or "eager" in habit, report


def test_two_queues_that_need_each_other_at_a_last_release():
    """The other queue's flush waits for work that only the release will submit."""
    counts, report = compare(["--faults", COMPLETION], 300951, 1)
    assert counts["cured"] == 1, report
