"""LD_PRELOAD alone reaches a program however it finds the loader.
OTHER_LOADERS adds folders, separated by colons, that each hold a libOpenCL.so.1."""
import os
import shutil
import sys
from pathlib import Path

import pytest

from harness import ICDS, LIBRARY, require, require_driver, run
from ways import (HERE, SONAME, STANDALONE, WAYS, assert_active, cured, hangs,
                  hangs_until_preloaded, reported, system_loader)

LOADERS = {"system": system_loader().parent, "no-loader": STANDALONE}
LOADERS.update((folder, Path(folder)) for folder in os.getenv("OTHER_LOADERS", "").split(":")
               if folder)
OCLGRIND = ICDS["oclgrind"].with_name("liboclgrind-rt.so")


@pytest.fixture(params=LOADERS)
def loader(request, tmp_path):
    """Settings that select a loader. Some take only a folder of drivers."""
    assert (LOADERS[request.param] / SONAME).exists()  # or the system's would stand in unnoticed
    (tmp_path / "sim.icd").write_text(f"{ICDS['sim']}\n")
    (tmp_path / "libOpenCL.so").symlink_to(LOADERS[request.param] / SONAME)
    (tmp_path / SONAME).symlink_to(LOADERS[request.param] / SONAME)
    return {"LD_LIBRARY_PATH": tmp_path, "OCL_ICD_VENDORS": f"{tmp_path}/"}


PROGRAMS = {
    "linked": ([WAYS / "linked"], "symbols"),
    "plug-in": ([WAYS / "host", "local", WAYS / "liblinked.so"], "symbols"),
    "constructor": ([WAYS / "early"], "symbols"),
    "soname": ([WAYS / "opening", SONAME], "dlsym"),
    "link-name": ([WAYS / "opening", "libOpenCL.so"], "dlsym"),
    "through-a-dependency": ([WAYS / "opening", WAYS / "liblinked.so"], "dlsym"),
    "ctypes": ([sys.executable, HERE / "by_ctypes.py"], "dlsym"),
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_program_is_reached(program, loader):
    hangs_until_preloaded(*PROGRAMS[program], env=loader)


def test_absolute_path(loader):
    path = (loader["LD_LIBRARY_PATH"] / SONAME).resolve()
    hangs_until_preloaded([WAYS / "opening", path], "dlsym", env=loader)


@pytest.mark.parametrize("command, way", [
    ([WAYS / "opening", SONAME, SONAME], "dlsym"),
    ([WAYS / "host", "local", WAYS / "liblinked.so", WAYS / "liblinked.so"], "symbols")])
def test_close_and_reopen(command, way, loader):
    hangs_until_preloaded(command, way, times=2, env=loader)


@pytest.mark.parametrize("program", ["soname", "plug-in", "constructor"])
def test_on_a_real_driver(program):
    hangs_until_preloaded(*PROGRAMS[program], driver="rusticl")


def renamed(original, copy, soname):
    """As auditwheel does, but to a name of the same length."""
    copy.write_bytes(original.read_bytes().replace(f"{SONAME}\0".encode(), f"{soname}\0".encode()))
    return copy


@pytest.mark.parametrize("soname", ["libOpenCL-a.so", "libbundle-a.so"])
def test_renamed_loader(soname, tmp_path):
    bundled = renamed(system_loader(), tmp_path / soname, soname)
    plugin = renamed(WAYS / "liblinked.so", tmp_path / "plugin.so", soname)
    env = {"LD_LIBRARY_PATH": tmp_path}
    hangs_until_preloaded([WAYS / "host", "local", plugin], "symbols", env=env)
    hangs_until_preloaded([WAYS / "opening", bundled], "dlsym")
    cured([WAYS / "opening", bundled, SONAME], "dlsym", times=2)


@pytest.mark.parametrize("program", ["soname", "plug-in"])
def test_oclgrind_behind_the_loader(program):
    hangs_until_preloaded(*PROGRAMS[program], driver="oclgrind")


@pytest.mark.parametrize("mode", ["fix", "check", "off"])
@pytest.mark.parametrize("env", [{}, {"OPENCL_LAYERS": LIBRARY}], ids=["preloaded", "layered too"])
def test_oclgrind_calls_back_into_exported_names(env, mode):
    bare = run([WAYS / "reentry", SONAME], driver="oclgrind", preload=False)
    assert bare.status == 0 and "clCloneKernel" in bare.out
    assert run([WAYS / "reentry", SONAME], driver="oclgrind", env=env, mode=mode) == bare


@pytest.mark.parametrize("program", ["linked", "soname", "plug-in"])
def test_oclgrind_as_the_loader(program, tmp_path):
    (tmp_path / SONAME).symlink_to(OCLGRIND)
    hangs_until_preloaded(*PROGRAMS[program], driver="oclgrind", env={"LD_LIBRARY_PATH": tmp_path})


def test_oclgrind_preloaded_as_its_launcher_does():
    hangs([WAYS / "linked"], driver="oclgrind", preload=OCLGRIND)
    cured([WAYS / "linked"], "symbols", driver="oclgrind", preload=f"{LIBRARY}:{OCLGRIND}")


def test_driver_used_under_its_own_name(tmp_path):
    """As libmali.so is: it offers the API itself, and is an ICD too."""
    driver = renamed(STANDALONE / SONAME, tmp_path / "libvendor-a.so", "libvendor-a.so")
    program = renamed(WAYS / "linked", tmp_path / "linked", driver.name)
    program.chmod(0o755)
    plugin = renamed(WAYS / "liblinked.so", tmp_path / "plugin.so", driver.name)
    env = {"LD_LIBRARY_PATH": tmp_path}
    hangs_until_preloaded([program], "symbols", env=env)
    hangs_until_preloaded([WAYS / "host", "local", plugin], "symbols", env=env)
    hangs_until_preloaded([WAYS / "opening", driver], "dlsym")


def test_real_driver_that_is_opened_directly_and_then_a_loader():
    """The first one's functions must never be given the second's handles."""
    require_driver("oclgrind")
    hangs([WAYS / "opening", OCLGRIND], driver="rusticl")
    result = reported([WAYS / "opening", OCLGRIND, SONAME], driver="rusticl")
    assert (result.status, result.out) == (0, "waiting\nright\n" * 2), result.err
    assert [active["driver"] for active in result.messages("active")] == ["Oclgrind", "rusticl"]
    assert not result.messages("warning")


def test_opencv(loader, tmp_path):
    found = run([sys.executable, "-c", "import importlib.util as u; exit(not u.find_spec('cv2'))"],
                driver=None, preload=False)
    require(found.status == 0, "OpenCV for Python")
    if (tmp_path / SONAME).resolve().parent == STANDALONE:
        pytest.skip("the simulated driver cannot run OpenCV's kernels")
    shutil.copy(ICDS["rusticl"], tmp_path / "sim.icd")
    result = reported([sys.executable, HERE / "by_opencv.py"], driver="rusticl", log="trace", env={
        **loader, "OPENCV_OPENCL_DEVICE": ":CPU:", "OPENCV_OPENCL_CACHE_ENABLE": 0})
    assert (result.status, result.out) == (0, "right\n"), result.err
    assert_active(result, "dlsym")
    assert "clEnqueueNDRangeKernel(queue " in result.err
