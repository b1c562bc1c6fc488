"""Check mode on a driver that submits at once: a finding for what a strict one would hang on."""
import json

import pytest

from harness import BUILD, SIM_DEADLOCK, LIBRARY, run
from owing import PLACES, gated
from places import place

CHECKED = BUILD / "tests/findings/checked"
EAGER = {"SIM_AS": "eager", "SIM_DEADLOCK": "off"}

# A program that is meant to flush in time gets a grace that no busy machine can use up.
LONG_GRACE = {"grace_ms": 600000, "hang_after": 0}

WAYS_TO_WAIT = ["semaphore", "condition", "pipe", "spin", "sleep-loop", "thread", "user-event",
                "polled-user-event", "timed-wait", "slow-sleep-loop", "other-calls"]


def checked(words, **settings):
    settings = {"mode": "check", "grace_ms": 100, "env": EAGER, **settings}
    result = run([CHECKED, *words.split()], log_format="json", **settings)
    assert result.status == 0 and "right" in result.out, result
    return result


def ids(words, **settings):
    return [finding["id"] for finding in checked(words, **settings).messages("finding")]


def status_on_strict_driver(words):
    return run([CHECKED, *words.split()], preload=False).status


@pytest.mark.parametrize("mode, statuses", [("check", "3 0"), ("fix", "0 0")])
def test_only_check_mode_says_that_an_unflushed_command_is_queued(mode, statuses):
    assert f"\n{statuses}\n" in checked("print_statuses", mode=mode, log="info").out


@pytest.mark.parametrize("words", [
    "flush_if_queued", "look_twice_then_wait", "threads_share_queue", "out_of_order nothing",
    "another_thread_flushes finish", "another_thread_flushes poll", "signals flush",
    "signals flush-wait", "awaits_callback semaphore flushed", "awaits_callback spin flushed",
    "awaits_callback user-event flushed"])
def test_a_valid_program_is_clean(words):
    assert status_on_strict_driver(words) == 0
    assert ids(words, **LONG_GRACE) == []


@pytest.mark.parametrize("words", [
    "flush_if_queued", "look_twice_then_wait", "threads_share_queue", "forks_with_callback_pending",
    "delayed_until_flush", "spin_then_wait"])
def test_clean_on_pocl(words):
    assert ids(words, driver="pocl", **LONG_GRACE) == []


@pytest.mark.parametrize("words, expected", [
    ("keep_asking 1", "unflushed-poll"), ("keep_asking_consumer", "unflushed-dependency"),
    ("nobody_flushes 1", "unflushed-dependency"), ("out_of_order barrier", "unflushed-dependency"),
    ("out_of_order event", "unflushed-dependency"),
    ("out_of_order marker", "unflushed-dependency"), ("signals wait", "unflushed-dependency"),
    ("awaits_callback user-event", "unflushed-callback")])
def test_a_program_that_would_hang_gets_a_finding_and_ends(words, expected):
    assert status_on_strict_driver(words) == SIM_DEADLOCK
    assert ids(words) == [expected]


def test_fresh_markers_have_their_own_advice():
    [finding] = checked("fresh_markers").messages("finding")
    assert finding["fresh_markers"] and "A flush alone does not mend" in finding["message"]


@pytest.mark.parametrize("then, expected", [
    ("wait", []), ("flush", []), ("release", ["unflushed-poll"])])
def test_profiling_times_are_given_and_judged_by_what_follows(then, expected):
    assert ids(f"times_then {then}") == expected


def test_a_signal_that_is_never_flushed():
    [finding] = checked("signals nothing").messages("finding")
    assert finding["id"] == "unflushed-semaphore"
    assert "a semaphore is signalled, but queue 1 was not flushed" in finding["message"]


@pytest.mark.parametrize("driver, how", [
    *(("sim", how) for how in WAYS_TO_WAIT), ("pocl", "semaphore")])
def test_a_program_that_waits_for_a_delayed_callback(driver, how):
    [finding] = checked(f"awaits_callback {how}", driver=driver).messages("finding")
    assert finding["id"] == "unflushed-callback"
    assert (finding["unflushed"]["call"], finding["needed_by"]["site"]["function"]) == (
        "clEnqueueReadBuffer", "subscribe")


def test_a_process_that_reacts_by_vanishing_still_fails_the_run():
    assert gated("--mode=check", "--grace-ms=100", CHECKED, "spins_then_vanishes",
                 env=EAGER).status == 7


def test_of_two_delayed_callbacks_only_the_awaited_one_is_found():
    [finding] = checked("awaits_second_callback").messages("finding")
    assert finding["needed_by"]["site"]["function"] == "subscribe"


@pytest.mark.parametrize("driver, words", [
    ("sim", "user-event"), ("sim", "semaphore"), ("sim", "loop"), ("sim", "flush-first,user-event"),
    ("pocl", "user-event"), ("pocl", "slow,user-event"), ("pocl", "slow,loop")])
def test_a_chain_of_callbacks_that_do_not_flush(driver, words):
    if words != "semaphore":  # the driver cannot see that wait
        assert status_on_strict_driver(f"chain {words}") == SIM_DEADLOCK
    [finding] = checked(f"chain {words}", driver=driver).messages("finding")
    assert (finding["id"], finding["unflushed"]["site"]["function"]) == (
        "unflushed-callback", "launch_next")


@pytest.mark.parametrize("driver", ["sim", "pocl"])
def test_a_chain_of_callbacks_that_flush(driver):
    assert ids("chain slow,flush-all,user-event", driver=driver) == []


@pytest.mark.parametrize("work", ["computing", "sleeping", "joining", "other-queue"])
def test_a_program_that_does_its_own_work_for_longer_than_the_grace(work):
    assert ids(f"works_then_finishes {work} 470", grace_ms=400) == []


@pytest.mark.parametrize("how", ["finish", "poll"])
def test_another_thread_flushes_later_than_the_grace(how):
    assert ids(f"another_thread_flushes {how} 470", grace_ms=400) == []


@pytest.mark.parametrize("words, expected", [
    ("gives_up waits", ["unflushed-poll"]), ("gives_up exits", ["unflushed-poll"]),
    ("waits_with_timeout callback", ["unflushed-callback"]), ("waits_with_timeout unrelated", [])])
def test_giving_up_while_another_thread_moves_excuses_nothing(words, expected):
    assert ids(words, grace_ms=400) == expected


@pytest.mark.parametrize("words, types", [
    ("outlasts_delay", ["note"]), ("outlasts_delay then-waits", ["note", "finding", "summary"]),
    ("streams_then_finishes", ["note"])])
def test_work_that_outlasts_the_delay_gets_a_note_and_excuses_nothing(words, types, tmp_path):
    checked(words, grace_ms=50, log_file=tmp_path / "log")
    messages = list(map(json.loads, (tmp_path / "log").read_text().splitlines()))
    assert [message["type"] for message in messages] == types
    assert messages[0]["id"] == "unconfirmed-callback"


@pytest.mark.parametrize("first, expected", [("flush", []), ("nothing", ["unflushed-poll"])])
def test_a_loop_on_a_command_buffers_state(first, expected):
    if "cl_khr_command_buffer" not in run(["clinfo", "--raw"], driver="pocl", preload=False).out:
        pytest.skip("this build of pocl does not offer command buffers")
    assert ids(f"polls_command_buffer {first}", driver="pocl") == expected


@pytest.mark.parametrize("words", ["keep_asking", "nobody_flushes", "awaits_many_callbacks"])
def test_the_grace_is_paid_once_per_site(words):
    """Paid each time, it would outlast the harness's timeout."""
    [summary] = checked(f"{words} 2000", grace_ms=200).messages("summary")
    assert [each["count"] for each in summary["counts"]] == [2000]


def test_the_timer_notes_a_flush_that_the_program_seemed_to_need():
    result = checked("watches_memory", mode="fix", log="info", env={}, error_exitcode=1)
    [note] = result.messages("note")
    assert (note["id"], note["unflushed"]["site"]["function"]) == ("flushed-by-timer", "fetch")
    assert "the timer flushed queue 1, and the program seemed to need that" in note["message"]
    assert not result.messages("finding")


def test_no_note_if_the_program_goes_on_to_wait():
    assert not checked("watches_memory finish", mode="fix", log="info", env={}).messages("note")


def notes(words, **settings):
    result = run([CHECKED, *words.split()], log_format="json", error_exitcode=7, **settings)
    assert result.status == 0 and not result.messages("finding"), result
    return [(note["id"], place(note["unflushed"]["site"])) for note in result.messages("note")]


@pytest.mark.parametrize("settings, noted", [
    ({"mode": "check"}, True), ({"log": "info", "delay_ms": 0}, True), ({}, False)], ids=str)
def test_work_that_is_unflushed_at_the_exit(settings, noted):
    assert notes("leaves_work nothing", **settings) == noted * [
        ("unflushed-at-exit", PLACES["left"])]


@pytest.mark.parametrize("device, mode, fate", [
    ("cpu", "check", "ran"), ("cpu", "fix", "left"), ("gpu", "check", "left")])
def test_a_note_does_not_let_exit_catch_pocl_compiling(device, mode, fate):
    env = {"SIM_NAME": "Portable Computing Language", "SIM_DEVICE": device}
    result = run([CHECKED, "leaves_work", "say"], mode=mode, env=env)
    assert result.status == 0 and result.out.split()[-1] == fate, result
    assert ("unflushed-at-exit" in result.err) == (mode == "check")


@pytest.mark.parametrize("device, noted", [("cpu", False), ("gpu", True)])
def test_no_note_holds_the_process_once_pocls_compiler_is_gone(device, noted):
    env = {"SIM_NAME": "Portable Computing Language", "SIM_DEVICE": device,
           "OPENCL_LAYERS": LIBRARY}
    assert notes("leaves_work other-thread", mode="check", preload=False, env=env) == noted * [
        ("unflushed-at-exit", PLACES["left"])]


@pytest.mark.parametrize("then", ["exit-handler", "only-marker"])
def test_no_note_if_no_work_is_left_in_the_end(then):
    assert notes(f"leaves_work {then}", mode="check") == []


@pytest.mark.parametrize("driver, words, line", [
    ("rusticl", "awaits_destructor", "filled"), ("sim", "hands_over_to_opengl", "handed over")])
def test_work_that_only_the_timer_ran(driver, words, line):
    assert notes(words, driver=driver, log="info", delay_ms=100) == [
        ("flushed-by-timer", PLACES[line])]
