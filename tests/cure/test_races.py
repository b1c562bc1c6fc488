"""Forced races, and random programs of 16 threads, in plain and instrumented builds."""
import os
import re

import pytest

from expected import assert_right
from harness import BUILD, SIM_DEADLOCK, run

FORGETS = {"SIM_FAULTS": "finish_forgets", "SIM_LAG_MS": 60000}
RELEASES_AT_ONCE = {"SIM_NAME": "Portable Computing Language"}  # the cautious rules put it off

# The name, how long its trap holds, the timer's delay and the driver's faults.
RACES = [
    ("edge_after_wait_began", 0, 0, {}),
    ("wait_begins_inside_enqueue", 0, 0, {}),
    ("enqueue_inside_flush", 0, 0, {}),
    ("counted_out_of_order", 0, 0, {}),
    ("gated_inside_flush_before_gate", 0, 0, {"SIM_FAULTS": "batches"}),
    ("gate_in_the_records_alone", 100, 0, {"SIM_FAULTS": "flush_waits_for_gates,locks_in_flush"}),
    ("demand_inside_finish", 100, 0, {}),
    ("cycle_inside_flush", 0, 0, {"SIM_FAULTS": "flush_waits_for_completion"}),
    ("last_release_inside_timer", 100, 20, {}),
    ("last_release_inside_timer", 100, 20, RELEASES_AT_ONCE),
    ("last_release_inside_timer", 1500, 20, RELEASES_AT_ONCE),  # longer than the release will wait
    ("timer_inside_last_release", 100, 20, {}),
    ("finish_inside_timer", 100, 20, FORGETS),
    ("timer_inside_finish", 100, 20, FORGETS),
    ("event_handle_reused", 0, 0, {}),
    ("gate_handle_reused", 0, 0, {}),
    ("queue_handle_reused", 0, 0, {}),
    ("borrowed_inside_last_release", 0, 0, {}),
    ("kept_past_last_release", 0, 0, {}),
]
SANITIZERS = ["thread", "address"]


def instrumented(sanitizer, program, *words, env={}, **settings):
    """The programs leak OpenCL objects."""
    env = {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "halt_on_error=1", **env}
    return run([BUILD / f"sanitized-{sanitizer}/tests" / program, *words], driver=None,
               preload=False, env=env, timeout=900, **settings)


@pytest.mark.parametrize("name, hold_ms, delay_ms, faults", RACES)
@pytest.mark.parametrize("sanitizer", [None, *SANITIZERS])
def test_forced_race(name, hold_ms, delay_ms, faults, sanitizer):
    settings = {"delay_ms": delay_ms, "env": faults}
    assert_right(instrumented(sanitizer, "cure/races", name, hold_ms, **settings) if sanitizer
                 else run([BUILD / "tests/cure/races", name, hold_ms], **settings))


@pytest.mark.parametrize("name", [race[0] for race in RACES if not race[2]])
def test_control(name):
    result = run([BUILD / "tests/cure/races", name, 0], preload=False,
                 env={"SIM_PATIENCE_MS": 1000})
    assert result.status == SIM_DEADLOCK


@pytest.mark.parametrize("log", ["warn", "info"])
def test_a_chain_of_10000_queues_fits_a_small_stack(log):
    assert_right(run([BUILD / "tests/cure/races", "deep_chain_on_small_stack"], delay_ms=0,
                     log=log, log_file=os.devnull))


@pytest.mark.parametrize("options", [
    {}, {"env": {"SIM_AS": "rusticl"}},
    {"log": "info", "log_file": os.devnull, "hang_after": "0.002"}], ids=str)
@pytest.mark.parametrize("sanitizer", SANITIZERS)
def test_16_threads(sanitizer, options):
    count = 2000 if os.getenv("SOAK") else 150
    without = ["--without", "out_of_order"] if "env" in options else []
    result = instrumented(sanitizer, "random/fuzz", "--threads", 16, "--tries", 0, *without, 0,
                          count, delay_ms=1, **options)
    assert re.fullmatch(rf"{count} seeds, \d+ steps, 0 failed\n", result.out), result.err
    assert result.err == ""
