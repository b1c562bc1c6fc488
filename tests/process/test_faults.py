"""With no memory, no threads or a clFlush that fails, a program still ends right."""
import itertools

import pytest

from harness import BUILD, LIBRARY, SIM_DEADLOCK
from life import assert_ends_well, life

STARVED = f"{BUILD}/tests/process/libstarve.so {LIBRARY}"


def warnings(result):
    return [message["message"] for message in result.messages("warning")]


def test_tour_hangs_bare_unless_it_flushes():
    assert life("tour", preload=False).status == SIM_DEADLOCK
    assert_ends_well(life("tour", "flushes", preload=False))


@pytest.mark.parametrize("onwards", [False, True], ids=["once", "onwards"])
@pytest.mark.parametrize("like, options", [
    ("", {}),
    ("", {"delay_ms": 0}),  # so that the timer cannot hide a lost flush
    ("", {"log": "info", "delay_ms": 1}),  # its hundreds of runs cannot each pay the pause
    ("rusticl", {"delay_ms": 0}),
    ("clover", {"delay_ms": 0}),
], ids=str)
def test_each_allocation_fails(like, options, onwards):
    warned = False
    for number in itertools.count(1):
        env = {"STARVE_FROM": number, **({} if onwards else {"STARVE_TO": number}),
               **({"SIM_AS": like} if like else {})}
        result = life("tour", preload=STARVED, env=env, log_format="json", **options)
        assert (result.status, result.out) == (0, "done\n"), (number, result.err)
        assert len(warnings(result)) <= 1, number
        warned |= any("out of memory" in warning for warning in warnings(result))
        if "starve: refused" not in result.err:
            break
    assert warned


@pytest.mark.parametrize("driver", ["sim", "rusticl"])
def test_no_thread_can_be_created(driver):
    result = life("tour", driver=driver, preload=STARVED, env={"STARVE_THREADS": 1},
                  log_format="json")
    assert_ends_well(result)
    [warning] = warnings(result)
    assert "cannot start a thread" in warning


@pytest.mark.parametrize("failures, delay_ms", [(1, 0), (2, 0), (1, 10), (5, 10), (50, 10)])
def test_failed_flush_is_tried_again(failures, delay_ms):
    result = life("tour", env={"SIM_FAIL_FLUSH": failures}, delay_ms=delay_ms, log_format="json")
    assert_ends_well(result)
    [warning] = warnings(result)
    assert "clFlush" in warning


def test_timer_gives_up_on_a_flush_that_always_fails():
    result = life("outwait_timer", env={"SIM_FAIL_FLUSH": 10**9}, delay_ms=1, log_format="json")
    assert_ends_well(result)
    [warning] = warnings(result)
    assert "clFlush" in warning
