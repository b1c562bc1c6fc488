"""The library's own markers change no result, and each release of Rusticl gets its rules."""
import pytest

from expected import PROGRAM, assert_right
from harm import UNKNOWN, harm
from harness import run

RUSTICL_25 = {"SIM_NAME": "rusticl", "SIM_VERSION": "25.0.7",
              "SIM_FAULTS": "flushes_dependencies,finish_returns_error,failure_sticks"}
FAILURES = {"finish_after_released_failure": 0, "finish_after_flush_before_failure": 0,
            "finish_after_kept_failure": -14}


def results(name, **settings):
    """What the calls return with the library, which must be what they return without."""
    bare, ours = (harm(name, preload=preload, **settings) for preload in (False, True))
    assert bare.status == ours.status == 0, (bare, ours)
    shown = ours.out.splitlines()[1:-1]
    assert shown == bare.out.splitlines()[1:-1]
    return [int(line.split()[-1]) for line in shown]


@pytest.mark.parametrize("platform", [{}, UNKNOWN], ids=["rusticl", "unknown"])
@pytest.mark.parametrize("name", FAILURES)
def test_finish_after_a_failure(name, platform):
    assert results(name, env={**RUSTICL_25, **platform})[-1] == FAILURES[name]


@pytest.mark.parametrize("name", FAILURES)
def test_finish_after_a_failure_on_rusticl_itself(name):
    assert len(results(name, driver="rusticl")) == 2


@pytest.mark.parametrize("faults, error", [("null_marker", 0), ("", -30)])
def test_marker_without_event(faults, error):
    assert results("marker_without_event", env={"SIM_FAULTS": faults}) == [error, 0]


@pytest.mark.parametrize("driver", ["pocl", "rusticl", "clover", "oclgrind", "xrt"])
def test_marker_without_event_on_a_real_driver(driver):
    assert len(results("marker_without_event", driver=driver)) == 2


@pytest.mark.parametrize("env", [{}, RUSTICL_25, {"SIM_AS": "rusticl"}, {"SIM_AS": "oclgrind"}],
                         ids=["unknown", "rusticl 25", "rusticl 22", "oclgrind"])
def test_markers_are_released(env):
    assert_right(harm("release_all_events", env=env))


def rules(env):
    result = run([PROGRAM, "correct_poll"], env=env, log="info", log_format="json")
    return result.messages("active")[0]["rules"]


@pytest.mark.parametrize("expected, versions", [
    ("rusticl-unsafe-waits", ["22.3.6", "23.1.9", "23.2.1", "not a number"]),
    ("rusticl-locked-callbacks", ["23.3.0", "23.3.0-rc1", "24.0.8", "24.1.0", "24.1.0-devel"]),
    ("rusticl", ["24.0.9", "24.1.1", "24.2.0", "25.0.7-2", "26.2.6 (git-0236e5a8)"])])
def test_rules_of_each_rusticl(expected, versions):
    for version in versions:
        assert rules({"SIM_NAME": "rusticl", "SIM_VERSION": version}) == expected, version


@pytest.mark.parametrize("platform, expected", [
    ("Unheard Of", "cautious"), ("Clover 2", "cautious"), ("Clover", "clover"),
    ("NVIDIA CUDA", "nvidia"), ("Oclgrind", "oclgrind"), ("Portable Computing Language", "pocl"),
    ("Xilinx", "xrt"), ("ANGLE Vulkan", "waiting-flush"), ("clvk", "clvk"),
    ("Intel(R) OpenCL", "cautious")])
def test_rules_of_each_platform(platform, expected):
    assert rules({"SIM_NAME": platform}) == expected


def test_rules_of_intels_cpu():
    assert rules({"SIM_NAME": "Intel(R) OpenCL", "SIM_DEVICE": "cpu"}) == "intel-cpu"


def test_rusticl_with_locked_callbacks_is_not_flushed_inside_one():
    env = {"SIM_NAME": "rusticl", "SIM_VERSION": "24.0.8"}
    assert_right(harm("demand_inside_callback", env=env, delay_ms=0))
    control = harm("demand_inside_callback", env={**env, "SIM_VERSION": "24.0.9"}, delay_ms=0)
    assert "expected on_ours && !on_others" in control.out
