"""Exit takes at most a moment longer than it does bare, and may come from a signal handler."""
import pytest

from expected import assert_right, printed
from harness import BUILD, run

AWKWARD = BUILD / "tests/process/awkward"
BATCHING = {
    "unknown": {}, "clvk": {"SIM_AS": "clvk"}, "rusticl 22": {"SIM_AS": "rusticl"},
    "rusticl 25": {"SIM_NAME": "rusticl", "SIM_VERSION": "25.0.7"}}
MOMENT_MS = 4000  # the library's second, and some more for a busy machine


@pytest.mark.parametrize("driver", BATCHING)
def test_a_backlog_on_six_queues_holds_exit_up_only_once(driver):
    env = {"SIM_DEADLOCK": "off", **BATCHING[driver]}
    assert printed(run([AWKWARD, "quit_with_backlog", 6], env=env))[0] < MOMENT_MS


def test_a_backlog_on_rusticl_itself():
    assert printed(run([AWKWARD, "quit_with_backlog", 1], driver="rusticl"))[0] < MOMENT_MS


@pytest.mark.parametrize("driver", BATCHING)
def test_work_that_the_library_started_ends_before_the_exit_handlers(driver):
    command, env = [AWKWARD, "quit_after_first_launch"], {"SIM_LAG_MS": 200, **BATCHING[driver]}
    assert "expected fetched" in run(command, env=env, preload=False).out
    assert_right(run(command, env=env))


@pytest.mark.parametrize("handler", ["release", "finish", "enqueue"])
@pytest.mark.parametrize("env", [
    {}, {"SIM_NAME": "Portable Computing Language", "SIM_DEVICE": "cpu"}], ids=["unknown", "pocl"])
def test_exit_from_a_signal_handler_in_a_polling_loop(handler, env):
    """Only some of the signals find the library's lock held."""
    for preload in [False] + [True] * 20:
        assert_right(run([AWKWARD, "interrupt_a_polling_loop", handler], preload=preload,
                         env={"SIM_DEADLOCK": "off", **env}))
