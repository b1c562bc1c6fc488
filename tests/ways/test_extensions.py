"""Functions that a program looks up by address."""
import re
import subprocess
from pathlib import Path

import pytest

from harness import LIBRARY, run
from ways import WAYS, hangs, reported

PROGRAM = WAYS / "extensions"
WAYS_IN = {"preloaded": (True, {}), "layer": (False, {"OPENCL_LAYERS": LIBRARY}),
           "both": (True, {"OPENCL_LAYERS": LIBRARY})}
every_way = pytest.mark.parametrize("way", WAYS_IN)


def extension_commands():
    """From the headers: each extension's clEnqueue*, with the positions of its wait list and of
    its blocking flag (0 for none)."""
    rule = subprocess.check_output(["cc", "-M", "-DCL_TARGET_OPENCL_VERSION=300", "-include",
                                    "CL/cl.h", "-xc", "/dev/null"], text=True)
    folder = Path(re.search(r"(\S+)/cl\.h", rule)[1])
    commands = {}
    for header in sorted(set(folder.glob("cl*.h")) - {folder / "cl.h", folder / "cl_icd.h"}):
        text = re.sub(r"\(CL_CALLBACK[^)]*\)\s*\([^)]*\)|/\*.*?\*/", "", header.read_text(),
                      flags=re.DOTALL)
        for name, list_ in re.findall(r"(clEnqueue\w+?)(?:_fn\s*\)|_t)?\s*\(([^)]*)\)", text):
            parameters = list_.split(",")
            flags = [i for i, parameter in enumerate(parameters) if "cl_bool" in parameter]
            commands[name] = (len(parameters) - 2, *(flags or [0]))
    del commands["clEnqueueCommandBufferKHR"]  # it has no queue in the first place
    return commands


COMMANDS = extension_commands()


def hangs_until_covered(words, way="preloaded", env={}, **settings):
    hangs([PROGRAM, *words], env=env)
    preload, layer = WAYS_IN[way]
    result = reported([PROGRAM, *words], preload=preload, env={**env, **layer}, **settings)
    assert (result.status, result.out) == (0, "right\n"), result.err
    assert not result.messages("warning")
    return result


def test_the_headers_were_understood():
    assert len(COMMANDS) >= 30
    assert COMMANDS["clEnqueueMemcpyINTEL"] == (6, 1)
    assert COMMANDS["clEnqueueSVMFreeARM"] == (6, 0)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_in_the_headers(name):
    result = hangs_until_covered(["any", name, *COMMANDS[name]], log="trace")
    assert result.err.count(f'"{name}(queue 2)') == 1


@every_way
@pytest.mark.parametrize("name", ["clEnqueueAcquireGLObjects", "clEnqueueAcquireEGLObjectsKHR"])
def test_command_with_a_dispatch_slot_counts_once(name, way):
    """A loader may answer with a stub of its own, which leads through the layer."""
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


def test_function_that_the_platform_lacks_is_null():
    result = run([PROGRAM, "absent"], driver="pocl")
    assert (result.status, result.out, result.err) == (0, "no clEnqueueSVMMemcpyARM\n", "")
