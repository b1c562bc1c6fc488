"""Check mode on a driver that submits at once, judged by the strict driver.

A random program should get a finding if it deadlocks there bare, and only then. One that does
either, as its threads happen to run, is counted apart.
"""
from comparing import SOAK, compare


def test_a_finding_for_every_deadlock_and_for_nothing_else():
    count = 10000 if SOAK else 160
    options = ["--check", 100, *(["--stop", 0, "--reduce", 0] if SOAK else [])]
    counts, report = compare(options, 0, count)
    assert counts["failed"] == 0, report
    assert counts["ends, and no finding"] > count / 5, report
    assert counts["deadlocks, and a finding"] > count / 5, report
    assert counts["ends, and no finding only with a longer grace"] < count / 20, report
    assert counts["deadlocks, but polls times just before a wait"] < count / 20, report
    assert counts["has threads and deadlocks in each bare run, but no finding"] < count / 20, report
