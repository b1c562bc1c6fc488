"""Every command in the headers, and the other functions that a program looks up by address."""
import pytest

from harness import LIBRARY, run
from headers import COMMANDS, CORE
from tours import MALI
from ways import WAYS, hangs, reported

PROGRAM = WAYS / "extensions"
WAYS_IN = {"preloaded": (True, {}), "layer": (False, {"OPENCL_LAYERS": LIBRARY}),
           "both": (True, {"OPENCL_LAYERS": LIBRARY})}
every_way = pytest.mark.parametrize("way", WAYS_IN)


def hangs_until_covered(words, way="preloaded", env={}, **settings):
    hangs([PROGRAM, *words], env=env)
    preload, layer = WAYS_IN[way]
    result = reported([PROGRAM, *words], preload=preload, env={**env, **layer}, **settings)
    assert (result.status, result.out) == (0, "right\n"), result.err
    assert not result.messages("warning")
    return result


def test_the_headers_were_understood():
    assert len(CORE) == 31 and len(COMMANDS) >= 52
    assert COMMANDS["clEnqueueMemcpyINTEL"] == (6, 1)
    assert COMMANDS["clEnqueueSVMFreeARM"] == (6, 0)


# Scenarios cover the calls of another shape, and those whose arguments the driver must look at.
OWN_SHAPE = {"clEnqueueCommandBufferKHR", "clEnqueueMarker", "clEnqueueBarrier",
             "clEnqueueWaitForEvents", "clEnqueueMapBuffer", "clEnqueueMapImage",
             "clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clEnqueueWriteBuffer",
             "clEnqueueCopyBuffer", "clEnqueueFillBuffer", "clEnqueueTask"}


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - OWN_SHAPE))
def test_every_command_in_the_headers(name):
    linked = ["linked"] if name in CORE or name.endswith("GLObjects") else []
    result = hangs_until_covered(["any", name, *COMMANDS[name], *linked], log="trace")
    assert result.err.count(f'"{name}(queue 2)') == 1


@every_way
def test_command_with_a_dispatch_slot_counts_once(way):
    """A loader may answer with a stub of its own, which leads through the layer."""
    name = "clEnqueueAcquireEGLObjectsKHR"
    result = hangs_until_covered(["any", name, *COMMANDS[name]], way, log="trace")
    assert result.err.count(f'"{name}(queue 2)') == 1


@every_way
@pytest.mark.parametrize("case", ["usm", "blocking_free", "semaphore", "command_buffer",
                                  "command_buffer named", "khr_queue"])
def test_extension(case, way):
    assert not hangs_until_covered(case.split(), way).messages("info")


@every_way
def test_each_platform_gets_its_own_functions(way):
    result = hangs_until_covered(["two_platforms"], way, env={"SIM_PLATFORMS": 2})
    assert len(result.messages("active")) == 2


@every_way
@pytest.mark.parametrize("wait", ["poll", "list", "wait"])
def test_unknown_command(wait, way):
    [note] = hangs_until_covered(["unknown", wait], way).messages("info")
    assert "clEnqueueNothingSIM" in note["message"]


# Each is where dlsym looks, and the settings under which that leads to the vendor's library.
BY_DLSYM = {
    "behind-a-loader": (MALI, {"OCL_ICD_VENDORS": MALI}),
    "no-loader": ("libOpenCL.so.1", {"LD_LIBRARY_PATH": MALI.with_name("no-loader")}),
    "global-scope": ("", {"LD_LIBRARY_PATH": MALI.with_name("no-loader")}),
}
every_source = pytest.mark.parametrize("file, env", BY_DLSYM.values(), ids=BY_DLSYM)


@every_source
def test_known_command_from_dlsym(file, env):
    name = "clEnqueueMigrateMemINTEL"
    result = hangs_until_covered(["any", name, *COMMANDS[name]], log="trace",
                                 env={"EXTENSIONS_FROM": file, **env})
    assert result.err.count(f'"{name}(queue 2)') == 1


@every_source
@pytest.mark.parametrize("wait", ["poll", "list", "wait"])
def test_unknown_command_from_dlsym(wait, file, env):
    result = hangs_until_covered(["unknown", wait], env={"EXTENSIONS_FROM": file, **env})
    [note] = result.messages("info")
    assert "clEnqueueNothingSIM" in note["message"]


@pytest.mark.parametrize("options", [{}, {"delay_ms": 1}, {"mode": "eager"}], ids=str)
def test_adrenos_recording_queue_gets_no_flush(options):
    assert run([PROGRAM, "recording", 0], **options).out == "flushed\n" * 3 + "right\n"
    assert run([PROGRAM, "recording", 1 << 30], **options).out == "left alone\n" * 3 + "right\n"


def test_function_that_the_platform_lacks_is_null():
    result = run([PROGRAM, "absent"], driver="pocl")
    assert (result.status, result.out, result.err) == (0, "no clEnqueueSVMMemcpyARM\n", "")
