"""A flush that no wait needs comes late, and soon only for a program that has relied on one."""
import statistics

import pytest

from expected import assert_right, printed
from harness import BUILD, SIM_DEADLOCK, run

TIMING = BUILD / "tests/cure/timing"
PAUSE_MS = 600  # a little less than the library gives a program that has gone quiet
RUSTICL = {"SIM_NAME": "rusticl", "SIM_VERSION": "25.0.7"}

known_or_not = pytest.mark.parametrize("env", [{}, RUSTICL], ids=["unknown", "rusticl"])


def figures(*words, **settings):
    return printed(run([TIMING, *words], **settings))


@pytest.mark.parametrize("name", ["spins", "spins_on_fresh_queues", "awaits_callbacks"])
def test_control(name):
    assert run([TIMING, name, 1], preload=False).status == SIM_DEADLOCK


@known_or_not
@pytest.mark.parametrize("name, pauses", [
    ("spins", 1), ("awaits_callbacks", 1), ("spins_on_fresh_queues", 3)])
def test_only_the_first_of_forty_waits_pay_the_pause(name, pauses, env):
    waits = figures(name, 40, env=env)
    assert min(waits[:pauses]) >= PAUSE_MS, waits
    # One more is allowed for, since a busy machine can hide that the program went on at once.
    assert sum(wait >= PAUSE_MS for wait in waits) <= pauses + 1, waits
    assert statistics.median(waits) < 100, waits


@pytest.mark.parametrize("driver", ["rusticl", "oclgrind"])
def test_a_real_driver_learns_of_callbacks(driver):
    waits = figures("awaits_callbacks", 10, driver=driver)
    assert waits[0] >= PAUSE_MS > statistics.median(waits), waits


def test_what_one_queue_needs_is_not_held_against_another():
    assert min(figures("spins_on_one_queue_then_another")) >= PAUSE_MS


def test_a_program_that_only_slept_keeps_its_pause():
    assert figures("sleeps_then_spins")[0] >= PAUSE_MS


@known_or_not
@pytest.mark.parametrize("commands, releases", [(1, 1), (1000, 0)], ids=["releases", "floods"])
def test_a_program_that_piles_up_memory_is_flushed_sooner(commands, releases, env):
    ages = figures("keeps_enqueuing", 3, commands, releases, env=env)
    assert statistics.median(ages) >= 30 and min(ages) < PAUSE_MS, ages


def test_one_that_only_keeps_enqueuing_gets_the_pause_and_no_more():
    assert PAUSE_MS <= figures("keeps_enqueuing", 1, 1, 0)[0] < 4000


def test_an_explicit_delay_is_neither_lengthened_nor_shortened():
    assert min(figures("spins", 1, delay_ms=10)[0] for _ in range(3)) < 200
    assert min(figures("spins", 3, delay_ms=250)) >= 240


@known_or_not
def test_setting_a_callback_flushes_only_where_nothing_else_would_in_time(env):
    assert figures("sets_a_callback", 0, env=env) == [2]
    assert figures("sets_a_callback", 0, env=env, delay_ms=0) == [0]
    assert figures("sets_a_callback", 3, env=env)[-1] == 0


@known_or_not
@pytest.mark.parametrize("launches_per_flush", [1, 10])
def test_a_callback_on_each_launch_costs_no_flush(launches_per_flush, env):
    [inserted] = figures("callback_on_each_launch", launches_per_flush, env=env)
    assert inserted < 10  # of 1,000; the timer may step in where the machine holds the program up


@pytest.mark.parametrize("settings", [{}, {"driver": "rusticl"}], ids=["unknown", "rusticl"])
def test_memory_is_bounded_for_a_program_that_never_flushes(settings):
    assert figures("temporary_buffers", preload=False, **settings)[0] > 350
    assert figures("temporary_buffers", **settings)[0] < 200


@known_or_not
@pytest.mark.parametrize("every, most, flushes", [(0, 400, 0), (1, 0, 400), (16, 15, 25)])
def test_flush_every_splits_a_burst(every, most, flushes, env):
    assert figures("burst_in_one_batch", 0, flush_every=every, delay_ms=0, env=env) == [
        most, flushes]


def test_flush_every_counts_from_the_programs_own_flush():
    assert figures("burst_in_one_batch", 10, flush_every=16, delay_ms=0) == [10, 40]


def test_flush_every_counts_for_each_queue():
    assert figures("burst_over_three_queues", flush_every=16, delay_ms=0) == [0]


@pytest.mark.parametrize("settings", [{"mode": "check"}, {"mode": "off"}], ids=str)
def test_flush_every_inserts_nothing_in_these_modes(settings):
    assert figures("burst_in_one_batch", 0, flush_every=16, **settings) == [400, 0]


@pytest.mark.parametrize("driver", ["sim", "rusticl"])
def test_flush_every_starts_a_burst_with_the_timer_off(driver):
    assert run([TIMING, "burst_starts_early"], delay_ms=0).status == SIM_DEADLOCK
    assert_right(run([TIMING, "burst_starts_early"], driver=driver, flush_every=16, delay_ms=0))


@pytest.mark.parametrize("env", [
    {"SIM_FAULTS": "flush_waits_for_gates"}, {"SIM_AS": "oclgrind"}, {"SIM_AS": "xrt"},
    {"SIM_AS": "angle"}], ids=str)
def test_flush_every_keeps_to_the_drivers_rules(env):
    assert_right(run([TIMING, "burst_behind_gate"], flush_every=4, env=env))
