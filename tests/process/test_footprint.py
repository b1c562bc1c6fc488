"""A healthy program keeps its threads, memory, descriptors and stderr, and its driver gets no
further work. real_programs/ holds other people's programs to the same. SOAK makes it ten times
as large."""
import os
from functools import partial

import pytest

from expected import PROGRAM, SCENARIOS
from footprint import bare_and_preloaded, differences
from harness import BUILD, run

SCALE = 10 if os.getenv("SOAK") else 1
CORRECT = [name for name in SCENARIOS if name.startswith("correct_")]
POLLS = {"clGetEventInfo", "clGetEventProfilingInfo"}


def submits_at_once(name, device="cpu"):
    return {"env": {"SIM_FAULTS": "eager", "SIM_NAME": name, "SIM_DEVICE": device}}, False


# The settings of a run, and whether the device batches.
SIMULATED = {
    "pocl": submits_at_once("Portable Computing Language"),
    "intel cpu": submits_at_once("Intel(R) OpenCL"),
    "nvidia": submits_at_once("NVIDIA CUDA", "gpu"),
    "unknown": ({}, True),
    "clvk": ({"env": {"SIM_NAME": "clvk"}}, True),
    "rusticl": ({"env": {"SIM_NAME": "rusticl", "SIM_VERSION": "25.0.7"}}, True),
}
DEVICES = {**SIMULATED, "real pocl": ({"driver": "pocl"}, False)}


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_scenario(name, device):
    settings, batches = DEVICES[device]
    if "driver" in settings:  # so that neither of the two has to compile the kernel
        run([PROGRAM, name], preload=False, **settings)
    for _ in range(SCALE):
        bare, ours = bare_and_preloaded(partial(run, [PROGRAM, name]), **settings)
        assert not differences(bare, ours, batches, replaces_finish=device == "clvk",
                               varying=POLLS if "driver" in settings else ())
        assert ours.result.out == bare.result.out


def random_programs(count, without, **settings):
    command = [BUILD / "tests/random/fuzz", "--threads", 1, "--tries", 0, "--without", without,
               0, count]
    return bare_and_preloaded(partial(run, command), **settings)


# A user event or a refused call brings precautions, and 1.1's calls are sent as 1.2's.
PLAIN = ("forgotten_flushes,spins,user_events,failed_events,opencl_1_1,null_markers,bad_calls,"
         "set_property,callback_enqueues,callback_sets")


@pytest.mark.parametrize("device", SIMULATED)
def test_random_programs_that_owe_no_flush(device):
    settings, batches = SIMULATED[device]
    runs = [random_programs(count * SCALE, PLAIN, **settings) for count in (50, 200)]
    for bare, ours in runs:
        assert not differences(bare, ours, batches, replaces_finish=device == "clvk",
                               guesses=5 * SCALE, varying=POLLS)
    few, many = (ours.heap_kb - bare.heap_kb for bare, ours in runs)
    assert many - few < 100


def test_control_notices_a_program_that_is_not_left_alone():
    bare, ours = bare_and_preloaded(partial(run, [PROGRAM, "sleep_then_finish"]), delay_ms=1,
                                    log="info")
    found = differences(bare, ours, batches=False, heap_kb=0, peak_kb=0)
    assert found.keys() == {"threads", "heap", "peak", "stderr", "calls"}


def test_control_notices_a_descriptor():
    script = 'case $LD_PRELOAD in *clautoflush.so) exec 7</dev/zero; esac; exec true'
    bare, ours = bare_and_preloaded(partial(run, ["sh", "-c", script]))
    assert differences(bare, ours, batches=False) == {"descriptors": {"/dev/zero": 1}}
