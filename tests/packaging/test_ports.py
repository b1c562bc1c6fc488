"""The scenarios on other C libraries and, in `make soak`, on other processors."""
import os
import re
import shutil
from pathlib import Path

import pytest

from expected import SCENARIOS, assert_right
from harness import BUILD, ROOT, SIM_DEADLOCK, require, run
from ship import assert_probes, made, made_in_turn, need_sysroot, succeeds, tarball, tool

EMULATORS = {"i686-linux-gnu": "qemu-i386", "aarch64-linux-gnu": "qemu-aarch64",
             "arm-linux-gnueabihf": "qemu-arm"}


def check_scenarios(port, command):
    """`command` gives the words that start a program, given its libraries' folder and a preload."""
    made_in_turn("-j2", f"port-{port}")
    build = BUILD / f"port-{port}"

    def scenario(name, preload, **settings):
        words = command(build / "tests/support/sim/standalone",
                        preload and build / "libclautoflush.so")
        return run([*words, build / "tests/cure/scenario", name], driver=None, preload=False,
                   **settings)

    for name, expected in SCENARIOS.items():
        assert_right(scenario(name, True, delay_ms=10 if expected.timer else 0), expected.inserted)
    assert scenario("chain", False, env={"SIM_PATIENCE_MS": 1000}).status == SIM_DEADLOCK


def test_the_tarball_on_musl(tmp_path):
    require(shutil.which("musl-gcc"), "musl-tools")
    launcher = tarball("musl", tmp_path) / "bin/clautoflush"
    library = launcher.parent.parent / "lib/libclautoflush.so"
    check_scenarios("musl", lambda folder, preload: [
        "env", f"LD_LIBRARY_PATH={folder}", f"LD_PRELOAD={library if preload else ''}"])

    # This machine's loader is for glibc, so to a musl program it has none.
    result = tool(launcher, "--probe")
    assert result.status == 125 and "there is no OpenCL loader" in result.err
    assert_probes(launcher, driver=None,
                  LD_LIBRARY_PATH=BUILD / "port-musl/tests/support/sim/standalone")


def test_it_builds_without_what_musl_1_2_5_dropped(tmp_path):
    """Older headers are brought up to date: no names ending in 64, no basename in string.h."""
    require(shutil.which("musl-gcc"), "musl-tools")
    [installed] = Path("/usr/include").glob("*-linux-musl*")
    headers = shutil.copytree(installed, tmp_path / "include")
    for header in headers.rglob("*.h"):
        header.write_text(header.read_text().replace("char *basename();", "").replace(
            "defined(_LARGEFILE64_SOURCE) || defined(_GNU_SOURCE)", "defined(_LARGEFILE64_SOURCE)"))
    made("-j2", "CC=musl-gcc", f"CPPFLAGS=-isystem {headers} -idirafter /usr/include",
         "CFLAGS=-O0 -Werror=implicit-function-declaration", build=tmp_path / "build")


def test_the_tarball_on_glibc_2_17(tmp_path):
    need_sysroot()
    library = tarball("glibc", tmp_path) / "lib/libclautoflush.so"
    [libc] = BUILD.glob("sysroot-*/lib64")
    check_scenarios("glibc", lambda folder, preload: [
        "env", f"LD_PRELOAD={library if preload else ''}",
        libc / "ld-2.17.so", "--library-path", f"{folder}:{libc}"])


@pytest.mark.parametrize("cpu", EMULATORS if os.getenv("SOAK") else [])
def test_another_processor(cpu):
    check_scenarios(cpu, lambda folder, preload: [
        EMULATORS[cpu], "-L", f"/usr/{cpu}", "-E", f"LD_LIBRARY_PATH={folder}:/usr/{cpu}/lib",
        "-E", f"LD_PRELOAD={preload or ''}"])


def assert_protects_branches(path):
    assert re.search(r"AArch64 feature: BTI, PAC", succeeds("readelf", "--notes", path)), path


def test_the_assembly_is_marked_for_aarch64s_branch_protection(tmp_path):
    """A compiler marks only C, and one unmarked object unmarks the library."""
    [source] = ROOT.glob("shim/**/*.S")
    (tmp_path / "features.h").write_text("#define __GLIBC__ 2\n")
    succeeds("clang", "--target=aarch64-linux-gnu", "-mbranch-protection=standard", "-nostdinc",
             f"-I{tmp_path}", f"-I{ROOT}/include", "-c", source, "-o", tmp_path / "object.o")
    assert " dlsym\n" in succeeds("readelf", "--symbols", tmp_path / "object.o")
    assert_protects_branches(tmp_path / "object.o")


@pytest.mark.skipif(not os.getenv("SOAK"), reason="only the soak installs a cross compiler")
def test_the_library_keeps_aarch64s_branch_protection(tmp_path):
    """It is linked without the start files, which Debian 12 does not mark."""
    library = tmp_path / "libclautoflush.so"
    made("-j2", library, "CC=aarch64-linux-gnu-gcc", "CPPFLAGS=-idirafter /usr/include",
         "CFLAGS=-O1 -mbranch-protection=standard -mno-outline-atomics", "LDFLAGS=-nostdlib",
         build=tmp_path)
    assert_protects_branches(library)
