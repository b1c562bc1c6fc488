"""Runs the program that compares random programs' runs, bare and with the library."""
import os
import re
import shlex

from harness import BUILD, LIBRARY, run

COMPARE = BUILD / "tests/random/compare"
SOAK = bool(os.getenv("SOAK"))
JOBS = 16 if SOAK else 8  # most of a run is spent asleep


def compare(options, first, count, library=LIBRARY, **settings):
    """Returns the count of each verdict, and a report that says how to replay a seed."""
    command = [str(word) for word in (COMPARE, "--library", library, *options)]
    result = run([*command, "--jobs", JOBS, first, count], timeout=7200 if SOAK else 400,
                 preload=False, **settings)
    variables = "".join(f"CLAUTOFLUSH_{k.upper()}={v} " for k, v in settings.items())
    report = f"{result.out}{result.err}To replay a seed: {variables}{shlex.join(command)} SEED 1"
    print(report)
    counts = {text: int(n) for n, text in re.findall(r"^ *(\d+)  ([^:\n]+)$", result.out, re.M)}
    counts["failed"] = int(re.search(r"^\d+ seeds, (\d+) failed$", result.out, re.M)[1])
    assert result.status == (counts["failed"] > 0), report
    return counts, report
