"""The library gets by with the address space, stacks and stderr that a program leaves it."""
import os

import pytest

from expected import assert_right, printed
from harness import BUILD, SIM_DEADLOCK, driver_version, run

FOLDER = BUILD / "tests/process"
AWKWARD = FOLDER / "awkward"
EAGER = {"SIM_FAULTS": "eager"}
INTEL_CPU = {"SIM_NAME": "Intel(R) OpenCL", "SIM_DEVICE": "cpu", **EAGER}

each_size = pytest.mark.parametrize("kilobytes", [200, 1000, 16384])


def assert_right_bare_and_preloaded(*words, **settings):
    for preload in False, True:
        assert_right(run([AWKWARD, *words], preload=preload, **settings))


@pytest.mark.parametrize("name", ["Portable Computing Language", "Intel(R) OpenCL"])
def test_the_address_space_is_the_programs(name):
    """The device is simulated, since a real one's threads take arenas whenever they like."""
    assert_right_bare_and_preloaded("address_space_limit", env={**INTEL_CPU, "SIM_NAME": name})


@pytest.mark.parametrize("kind", ["pipe", "socket"])
@pytest.mark.parametrize("options", [{"hang_after": 0.05}, {"log": "info"}, {"log": "trace"}],
                         ids=str)
def test_a_full_stderr_holds_nothing_up(kind, options):
    result = run([AWKWARD, "stderr_is_full", kind], env=EAGER, **options)
    assert result.status == 0 and "right" in result.out, result


@each_size
def test_a_report_has_stack_enough_beside_thread_local_data(kilobytes, tmp_path):
    log = tmp_path / "log"
    assert_right(run([FOLDER / f"big_tls-{kilobytes}", "long_wait_with_big_tls", log],
                     hang_after=0.05, log_file=log))
    assert "user event 1 has not been set" in log.read_text()


@each_size
def test_so_has_the_timer(kilobytes):
    command = [FOLDER / f"big_tls-{kilobytes}", "spin_with_big_tls"]
    assert run(command, preload=False).status == SIM_DEADLOCK
    assert_right(run(command, delay_ms=1))


@pytest.mark.parametrize("options", [{}, {"log": "info", "log_file": os.devnull}], ids=str)
@pytest.mark.parametrize("call", ["clSetEventCallback", "clFlush", "clFinish"])
def test_a_callback_moves_to_another_thread_on_a_fibre(call, options):
    assert_right_bare_and_preloaded("fibre_moves_in_a_callback", call,
                                    env={"SIM_FAULTS": "inline_callbacks"}, **options)


def test_a_fibre_on_pocl():
    assert_right_bare_and_preloaded("fibre_moves_in_a_callback", "clSetEventCallback",
                                    driver="pocl")


LEAKS = {
    "queues_on_two_platforms": {"SIM_PLATFORMS": 2},
    "queues_on_each_platform_in_turn": {"SIM_PLATFORMS": 2},
    "dropped_callbacks": {"SIM_FAULTS": "frees_unset_events"},
    "dropped_pairs_of_callbacks": {"SIM_FAULTS": "frees_unset_events"},
    "traffic_past_a_gate": {},
    "traffic_into_a_gated_queue": {},
}


def assert_flat(name, **settings):
    rounds = 200000 if os.getenv("SOAK") else 20000
    bare, ours = (printed(run([AWKWARD, name, rounds], preload=preload, **settings))[0]
                  for preload in (False, True))
    assert ours - bare < 200  # kB


@pytest.mark.parametrize("device", [{}, INTEL_CPU], ids=["unknown", "intel"])
@pytest.mark.parametrize("name", LEAKS)
def test_memory_stays_flat(name, device):
    assert_flat(name, env={**device, **LEAKS[name]})


def test_memory_stays_flat_for_dropped_callbacks_on_pocl():
    if (driver_version("pocl") or ()) >= (7,):
        pytest.skip("pocl 7 asserts that no callback is dropped, without the library too")
    assert_flat("dropped_callbacks", driver="pocl")
