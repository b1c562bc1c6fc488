"""For all but OpenCL's functions in a loader, the dlsym hook changes nothing."""
import pytest

from harness import ICDS, LIBRARY, run
from ways import SONAME, WAYS, cured, hangs, system_loader

BUILDS = {"default": LIBRARY, "O0": WAYS / "O0" / LIBRARY.name, "odd": WAYS / "odd" / LIBRARY.name}
NEIGHBOUR, OVERLAY = WAYS / "libneighbour.so", WAYS / "liboverlay.so"
every_build = pytest.mark.parametrize("library", BUILDS.values(), ids=BUILDS)
LEAKS = {"ASAN_OPTIONS": "detect_leaks=0"}  # the loader's, and it cannot run under a tracer


def transcript(steps, *preloads, program="lookups", **settings):
    result = run([WAYS / program, *steps], preload=":".join(map(str, preloads)), env=LEAKS,
                 **settings)
    assert (result.status, result.err) == (0, "") and result.out
    return result.out


def answers(steps, **settings):
    """Where each lookup led: a file's name, or NULL. dlerror must agree, and errno be kept."""
    rows = [line.split("\t") for line in transcript(steps, LIBRARY, **settings).splitlines()]
    for step, found, errno, error in rows:
        assert errno == "errno kept"
        assert error.endswith(f"undefined symbol: {step.split(':')[1]}"
                              if found == "NULL" else "no error")
    return [row[1] for row in rows]


OTHER_LOOKUPS = [
    "default:getppid", "next:getppid", "call", "default:hooked", "default:nowhere", "next:nowhere",
    "default:", "default:c", "default:cl", "default:close", "default:clNowhere",
    "fail", "default:getppid", "self", "find:getppid", "find:nowhere",
    "open:libm.so.6", "find:cos", "find:clFinish", "default:clGetPlatformInfo",
    f"open:{SONAME}", "find:clGetDeviceInfo", "find:clCreateSampler", "find:clEnqueueMemcpyINTEL",
    # A driver's functions, which is what a loader asks for.
    f"open:{ICDS['sim']}", "find:clGetExtensionFunctionAddress", "find:clFinish",
    # A plug-in has a scope of its own.
    f"open:{WAYS / 'liblookups.so'}", "default:follow", "move",
    "default:follow", "next:follow", "next:getppid", "default:nowhere",
]


@every_build
@pytest.mark.parametrize("before, after", [
    ([], []), ([NEIGHBOUR], []), ([], [NEIGHBOUR]), ([OVERLAY], [NEIGHBOUR]),
    ([NEIGHBOUR], [OVERLAY]), ([], [OVERLAY, NEIGHBOUR])],
    ids=lambda files: "+".join(file.stem for file in files) or "none")
def test_other_lookups_are_unchanged(library, before, after):
    bare = transcript(OTHER_LOOKUPS, *before, *after)
    assert transcript(OTHER_LOOKUPS, *before, library, *after) == bare


@every_build
def test_other_lookups_are_unchanged_under_asan(library):
    bare = transcript(OTHER_LOOKUPS, program="lookups-asan")
    assert transcript(OTHER_LOOKUPS, library, program="lookups-asan") == bare


@every_build
@pytest.mark.parametrize("suffix", ["", "-asan"])
@pytest.mark.parametrize("program, way", [("linked", "symbols"), ("opening", "dlsym")])
def test_every_build_cures(library, suffix, program, way):
    command = [WAYS / (program + suffix), SONAME]
    hangs(command, env=LEAKS)
    cured(command, way, preload=library, env=LEAKS)


def test_wrapped_function_is_ours_and_leaves_no_error():
    steps = [f"open:{SONAME}", "fail", "find:clFinish", "find:clFinish", "find:clCreateSampler"]
    assert answers(steps) == [LIBRARY.name, LIBRARY.name, SONAME]
    assert answers(steps, mode="off") == [SONAME] * 3


def test_function_that_the_loader_lacks_is_null(tmp_path):
    old = tmp_path / SONAME
    old.write_bytes(system_loader().read_bytes().replace(b"clCloneKernel", b"xlCloneKernel"))
    steps = [f"global:{old}", "find:clCloneKernel", "default:clCloneKernel", "find:clFinish"]
    assert answers(steps) == ["NULL", "NULL", LIBRARY.name]


def test_global_scope_has_opencl_only_if_the_program_does():
    probe = ["default:clFinish", "self", "find:clFinish"]
    assert answers(probe) == ["NULL"] * 2
    assert answers([f"open:{SONAME}", *probe]) == ["NULL"] * 2
    assert answers([f"global:{SONAME}", *probe]) == [LIBRARY.name] * 2


def test_plugin_finds_opencl_in_its_own_scope():
    assert answers([f"open:{WAYS / 'libparent.so'}", "move", "default:clFinish"]) == [LIBRARY.name]


@pytest.mark.parametrize("order", [1, -1], ids=["first", "last"])
@pytest.mark.parametrize("tool", ["neighbour", "forwarder"])
def test_tool_that_wraps_opencl_keeps_its_place(tool, order):
    preload = ":".join(map(str, [LIBRARY, WAYS / f"lib{tool}.so"][::order]))
    result = cured([WAYS / "linked"], "symbols", preload=preload, log="trace")
    assert result.err.count(f"{tool}: clWaitForEvents") == 1
    assert result.err.count('"message":"clWaitForEvents') == 1


@pytest.mark.parametrize("order", [1, -1], ids=["first", "last"])
@pytest.mark.parametrize("tool", ["neighbour", "forwarder", "overlay"])
def test_opened_loader_is_reached_beside_another_preload(tool, order):
    preload = ":".join(map(str, [LIBRARY, WAYS / f"lib{tool}.so"][::order]))
    cured([WAYS / "opening", SONAME], "dlsym", preload=preload)
