"""make deb and make dist. Everything is unpacked under a temporary folder."""
import os
import re
import shutil

import pytest

from harness import ROOT, require
from ship import (assert_cures, assert_fits_glibc, assert_probes, container_lines, files, made,
                  make, succeeds, tarball, tool)


def test_the_deb_installs_cures_and_removes_cleanly(tmp_path):
    require(shutil.which("dpkg-shlibdeps"), "dpkg-dev")
    package = made("deb", "CHECKER=no")
    assert re.fullmatch(r"libc6 \(>= [\d.]+\)\n", succeeds("dpkg-deb", "-f", package, "Depends"))

    root, database = tmp_path / "root", tmp_path / "root/database"
    database.mkdir(parents=True)
    (database / "status").touch()
    # The root has no libc6. Some container images tell dpkg to leave out manuals.
    dpkg = ["dpkg", f"--root={root}", f"--admindir={database}", f"--log={tmp_path}/log",
            "--force-depends,not-root,bad-path", "--path-include=*"]
    succeeds(*dpkg, "--install", package)
    assert {"share/man/man1/clautoflush.1.gz", "share/doc/clautoflush/copyright"} < files(
        root / "usr")
    assert succeeds(*dpkg, "--verify", "clautoflush") == ""
    assert_cures(root / "usr/bin/clautoflush", tmp_path)
    assert_probes(root / "usr/bin/clautoflush")

    succeeds(*dpkg, "--remove", "clautoflush")
    assert os.listdir(root) == ["database"]
    assert "clautoflush" not in (database / "status").read_text()


def test_the_tarball_cures_wherever_it_is_unpacked(tmp_path):
    tree = tarball("glibc", tmp_path).rename(tmp_path / "elsewhere")
    assert_fits_glibc(tree, 17)
    sections = succeeds("readelf", "--sections", tree / "lib/libclautoflush.so")
    assert ".dynsym" in sections and ".symtab" not in sections and ".debug" not in sections
    assert_cures(tree / "bin/clautoflush", tmp_path)
    assert_probes(tree / "bin/clautoflush")


def test_dist_refuses_a_library_that_needs_a_newer_glibc(tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "new.c").write_text(
        "#include <unistd.h>\nint f(char *byte) { return getentropy(byte, 1); }")
    succeeds("cc", "-shared", "-fPIC", "-o", "build/libclautoflush.so", "new.c", cwd=tmp_path)
    for program in "clautoflush", "clautoflush-probe":
        shutil.copy(tmp_path / "build/libclautoflush.so", tmp_path / "build" / program)
    result = tool("scripts/dist.sh", tmp_path / "build", tmp_path / "new.tar.gz", "2.17", cwd=ROOT)
    assert result.status == 1 and "needs GLIBC_2.25" in result.err
    assert files(tmp_path) == {"new.c"}


def test_dist_says_how_to_get_a_sysroot(tmp_path):
    result = tool(ROOT / "scripts/sysroot.sh", "x86_64", tmp_path / "new", env={"PATH": tmp_path})
    assert result.status == 1 and "micromamba" in result.err and "SYSROOT=" in result.err


@pytest.mark.parametrize("setting, phrase", [
    ("SYSROOT=/nonexistent", "has no usr/include"), ("LIBC=bionic", "expected glibc or musl"),
    ("MACHINE=vax", "expected x86_64, aarch64 or arm"), ("CHECKER=1", "expected yes or no")])
def test_dist_refuses_a_bad_setting(setting, phrase, tmp_path):
    result = make("dist", setting, build=tmp_path)
    assert result.status != 0 and phrase in result.err


def test_the_containerfiles_two_lines_are_the_documented_ones():
    lines = container_lines()
    assert len(lines) == 2 and "\n".join(lines) in (ROOT / "docs/install.md").read_text()
