"""The scenarios on other C libraries and, in `make soak`, on other processors."""
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, require
from ship import (STANDALONE, assert_probes, check_scenarios, made, need_sysroot, succeeds, tarball,
                  tool)

in_the_soak = pytest.mark.skipif(not os.getenv("SOAK"), reason="only the soak has cross compilers")


def test_the_tarball_on_musl(tmp_path):
    require(shutil.which("musl-gcc"), "musl-tools")
    launcher = tarball("musl", tmp_path) / "bin/clautoflush"
    library = launcher.parent.parent / "lib/libclautoflush.so"
    check_scenarios("musl", lambda folder, preload: [
        "env", f"LD_LIBRARY_PATH={folder}", f"LD_PRELOAD={library if preload else ''}"])

    # This machine's loader is for glibc, so to a musl program it has none.
    result = tool(launcher, "--probe")
    assert result.status == 125 and "there is no OpenCL loader" in result.err
    assert_probes(launcher, driver=None, LD_LIBRARY_PATH=BUILD / "port-musl" / STANDALONE)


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
    [libc] = BUILD.glob(f"sysroot-{os.uname().machine}/lib64")
    check_scenarios("glibc", lambda folder, preload: [
        "env", f"LD_PRELOAD={library if preload else ''}",
        libc / "ld-2.17.so", "--library-path", f"{folder}:{libc}"])


@in_the_soak
def test_on_32_bit_x86():
    root, library = "/usr/i686-linux-gnu", BUILD / "port-i686/libclautoflush.so"
    check_scenarios("i686", lambda folder, preload: [
        "qemu-i386", "-L", root, "-E", f"LD_LIBRARY_PATH={folder}:{root}/lib",
        "-E", f"LD_PRELOAD={library if preload else ''}"])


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


@in_the_soak
def test_the_library_keeps_aarch64s_branch_protection(tmp_path):
    """It is linked without the start files, which Debian 12 does not mark."""
    library = tmp_path / "libclautoflush.so"
    made("-j2", library, "CC=aarch64-linux-gnu-gcc", "CPPFLAGS=-idirafter /usr/include",
         "CFLAGS=-O1 -mbranch-protection=standard -mno-outline-atomics", "LDFLAGS=-nostdlib",
         build=tmp_path)
    assert_protects_branches(library)
