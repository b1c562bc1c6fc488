"""The library as a loader layer, and what it says about the way in.
LAYER_LOADER names the folder of a libOpenCL.so.1 to use in place of the system's."""
import os
import re
import shutil

import pytest

from harness import ICDS, LAUNCHER, LIBRARY, run
from ways import SONAME, WAYS, cured, hangs, system_loader

# The Khronos loader takes one driver by OCL_ICD_FILENAMES, which ocl-icd ignores.
LOADER = {"LD_LIBRARY_PATH": os.getenv("LAYER_LOADER", ""), "OCL_ICD_FILENAMES": ICDS["sim"]}
LAYERED = {**LOADER, "OPENCL_LAYERS": LIBRARY}
RUSTICL = {"OCL_ICD_FILENAMES": "libRusticlOpenCL.so.1"}
DEEPBIND = [WAYS / "host", "deepbind", WAYS / "liblinked.so"]
PROGRAMS = {
    "linked": [WAYS / "linked"],
    "opening": [WAYS / "opening", SONAME],
    "plug-in": [WAYS / "host", "local", WAYS / "liblinked.so"],
    "constructor": [WAYS / "early"],
    "deepbind": DEEPBIND,
}
every_program = pytest.mark.parametrize("command", PROGRAMS.values(), ids=PROGRAMS)
preloaded_or_not = pytest.mark.parametrize("preload", [False, True], ids=["alone", "preloaded"])


def counted(result):
    """The calls that the library saw, but for the polls, whose number varies."""
    calls = [line["message"].split("(")[0] for line in result.messages("trace")]
    [summary] = result.messages("summary")
    return [call for call in calls if call != "clGetEventInfo"], summary["message"]


@every_program
@preloaded_or_not
def test_layer_cures_and_counts_each_call_once(command, preload):
    hangs(command, env=LOADER)
    layered = cured(command, "layer", preload=preload, env=LAYERED, log="trace")
    calls, summary = counted(cured([WAYS / "linked"], "symbols", log="trace"))
    assert calls.count("clEnqueueWriteBuffer") == 1
    assert counted(layered) == (calls, summary)


@preloaded_or_not
def test_layer_on_a_real_driver(preload):
    cured(PROGRAMS["opening"], "layer", preload=preload, env={**LAYERED, **RUSTICL},
          driver="rusticl")


@preloaded_or_not
def test_layer_survives_close_and_reopen(preload):
    cured([WAYS / "opening", SONAME, SONAME], "layer", times=2, preload=preload, env=LAYERED)


@preloaded_or_not
def test_layer_in_two_loaders(preload, tmp_path):
    copy = shutil.copy(system_loader(), tmp_path / "libOpenCL-bundled.so")
    result = cured([WAYS / "opening", SONAME, copy], "layer", times=2, preload=preload,
                   env=LAYERED, log="trace")
    assert counted(result)[0].count("clEnqueueWriteBuffer") == 2


@pytest.mark.parametrize("init", ["clInitLayer", "clInitLayerWithProperties"])
@pytest.mark.parametrize("slots", [136, 149, 150, 200])
def test_either_init_function_with_a_table_of_any_size(init, slots):
    command = [WAYS / "mock_loader", ICDS["sim"], slots]
    hangs(command)
    cured([*command, LIBRARY, init], "layer", preload=False)


def test_deepbind_without_the_layer_is_not_reached():
    result = hangs(DEEPBIND, preload=True)
    assert not result.messages("active")


def test_active_line_names_the_way_and_the_driver():
    for command, env, way in [(PROGRAMS["linked"], {}, "exported symbols"),
                              (PROGRAMS["opening"], {}, "dlsym"),
                              (PROGRAMS["linked"], LAYERED, "loader layer")]:
        lines = run(command, driver="rusticl", env={**env, **RUSTICL}, log="info").err.splitlines()
        [active] = [line for line in lines if ": active: " in line]
        assert re.search(f": active: version [0-9.]+, mode fix, by {way}, on rusticl$", active)


def test_summary_says_that_no_call_was_seen():
    bypassed = run([LAUNCHER, "-v", *DEEPBIND], preload=False, env={"SIM_AS": "eager"})
    assert (bypassed.status, bypassed.out) == (0, "waiting\nright\n")
    [summary] = bypassed.err.splitlines()
    assert "no OpenCL call" in summary
    assert "no OpenCL call" not in run([LAUNCHER, "-v", WAYS / "linked"], preload=False).err
