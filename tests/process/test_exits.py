"""A process with work pending ends as it would without the library."""
import pytest

from life import assert_ends_silently, assert_ends_well, life

WAYS = ["return", "exit", "signal", "thread_exit", "pthread_exit_then_exit"]
STATUS = 7

# With no cached code, Rusticl compiles a kernel on its own thread after the flush, and crashes if
# the compiler's exit handlers run meanwhile.
COLD_RUSTICL = {"driver": "rusticl", "env": {"MESA_SHADER_CACHE_DISABLE": "true"}}

each_work = pytest.mark.parametrize("work", ["unflushed", "gated"])
each_moment = pytest.mark.parametrize("moment", [[], [0]], ids=["before_timer", "after_timer"])


@each_work
@each_moment
@pytest.mark.parametrize("way", WAYS + ["thread_errx", "pthread_exit"])
def test_exit_with_work_pending(way, work, moment):
    for preload in False, True:
        assert_ends_silently(life("exit", way, work, *moment, preload=preload),
                             0 if way == "pthread_exit" else STATUS)


# Rusticl's threads never end, so a lone pthread_exit does not end the process even when bare.
@each_work
@pytest.mark.parametrize("moment", [[], [0], [5]], ids=["before_timer", "at_timer", "after_timer"])
@pytest.mark.parametrize("way", WAYS)
def test_exit_while_rusticl_compiles(way, work, moment):
    assert_ends_silently(life("exit", way, work, *moment, **COLD_RUSTICL), STATUS)


@pytest.mark.parametrize("moment", [0, 5, 15])
def test_exit_while_it_compiles_under_an_unknown_name(moment):
    assert_ends_silently(
        life("exit", "return", "unflushed", moment, rules="cautious", **COLD_RUSTICL), STATUS)


@each_work
def test_rusticl_exits_cleanly_when_bare(work):
    assert_ends_well(life("exit", "return", work, 5, preload=False, **COLD_RUSTICL), STATUS)


@pytest.mark.parametrize("way", WAYS)
def test_timer_stops_before_exit_handlers(way):
    assert_ends_silently(life("exit_during_flush", way), STATUS)


@pytest.mark.parametrize("driver", ["sim", "rusticl"])
def test_exit_handler_is_still_cured(driver):
    result = life("work_at_exit", driver=driver)
    panic = "Thread Local Storage value during or after destruction"
    if panic in result.err and panic in life("work_at_exit", driver=driver, preload=False).err:
        pytest.skip("this Rusticl panics by itself when an exit handler creates a queue")
    assert (result.status, result.out) == (0, "done\ntoured\n"), result.err


def test_timer_outlives_the_main_thread_but_not_the_last():
    assert_ends_silently(life("outlive_main"))
