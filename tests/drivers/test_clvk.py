"""An inserted flush brings out neither of clvk's faults, whether or not it goes by that name."""
import signal

import pytest

from expected import PROGRAM, assert_right
from harm import UNKNOWN, harm
from harness import SIM_DEADLOCK, run

DRAINS = {"SIM_AS": "clvk"}
STAYS_BUSY = {"SIM_AS": "clvk", "SIM_LAG_MS": 60000}

any_name = pytest.mark.parametrize("platform", [{}, UNKNOWN], ids=["clvk", "unknown"])
FAULTS = {
    "wait_after_release": (DRAINS, -signal.SIGABRT),
    "callback_enqueues_in_finish": (STAYS_BUSY, SIM_DEADLOCK),
    "callback_flushes_in_finish": (STAYS_BUSY, SIM_DEADLOCK),
}


@pytest.mark.parametrize("name", FAULTS)
def test_control(name):
    env, status = FAULTS[name]
    assert_right(harm(name, "timer", env=env, preload=False))
    assert harm(name, "timer", env={"CARELESS": 1, **env}, preload=False).status == status


@any_name
@pytest.mark.parametrize("name, reason", [
    *[(name, reason) for name in FAULTS for reason in ("timer", "consumer", "callback")],
    ("wait_after_release", "query")])  # a query would end the simulated driver's lag
def test_after_each_kind_of_flush(name, reason, platform):
    delay_ms = 1 if reason == "timer" else 0
    assert_right(harm(name, reason, env={**FAULTS[name][0], **platform}, delay_ms=delay_ms))


@any_name
@pytest.mark.parametrize("name, env", [
    ("release_then_wait", DRAINS), ("callback_enqueues_during_finish", STAYS_BUSY)])
def test_the_probes_scenarios(name, env, platform):
    for options in {"preload": False}, {}, {"mode": "eager"}:
        assert_right(run([PROGRAM, name], env={**env, **platform}, **options))


def test_a_release_that_is_put_off_still_comes():
    assert_right(harm("release_reaches_the_driver", env=DRAINS, delay_ms=0))


@any_name
@pytest.mark.parametrize("name", ["release_comes_before_its_contexts",
                                  "release_comes_before_exit_handlers"])
def test_a_release_is_not_put_off_past_the_end(name, platform):
    assert_right(harm(name, env={**DRAINS, **platform}, delay_ms=0))


@any_name
def test_a_release_is_not_put_off_if_the_program_drained_the_queue(platform):
    assert_right(harm("release_after_own_flush", env={**DRAINS, **platform}, delay_ms=0), "a")
