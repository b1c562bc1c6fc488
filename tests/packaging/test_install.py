"""make install and make uninstall."""
import os
import re

import pytest

from harness import require
from ship import CHECKER, assert_cures, assert_probes, files, made, make, preloaded_by, succeeds


def test_a_fresh_tree_installs_with_the_users_compiler_and_flags(tmp_path):
    compiler = tmp_path / "my-cc"
    compiler.write_text('#!/bin/sh\necho "$*" >>"$0.log"\nexec cc "$@"\n')
    compiler.chmod(0o755)
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    made("install", f"PREFIX={prefix}", f"CC={compiler}", "CFLAGS=-O0 -DMINE",
         "LDFLAGS=-Wl,-z,now", build=build)
    made("clean", build=build)

    calls = (tmp_path / "my-cc.log").read_text().splitlines()
    assert {"libclautoflush.so", "clautoflush", "options.o", "main.o"} <= {
        os.path.basename(call.split(" -o ")[1].split()[0]) for call in calls if " -o " in call}
    assert all("-O0 -DMINE" in call and "-O2" not in call for call in calls)
    assert "BIND_NOW" in succeeds("readelf", "-d", prefix / "lib/libclautoflush.so")
    assert {name for name in files(prefix) if not name.startswith("share/doc/")} == {
        "bin/clautoflush", "bin/clautoflush-probe", "lib/libclautoflush.so",
        "share/man/man1/clautoflush.1"}
    assert_cures(prefix / "bin/clautoflush", tmp_path)
    assert_probes(prefix / "bin/clautoflush")


@pytest.mark.parametrize("settings, launcher, libdir", [
    ([], "usr/local/bin", "usr/local/lib"),
    (["PREFIX=/usr", "LIBDIR=/usr/lib/some-linux-gnu"], "usr/bin", "usr/lib/some-linux-gnu"),
    (["PREFIX=/opt/a/", "LIBDIR=/srv/it's&[a]|\\b/"], "opt/a/bin", "srv/it's&[a]|\\b"),
    (["PREFIX=", "LIBDIR=/bin"], "bin", "bin"),
    (["BINDIR=/opt/a/bin", "LIBDIR=/opt/a/bin2"], "opt/a/bin", "opt/a/bin2"),
    (["BINDIR=/opt/a/bin", "LIBDIR=/"], "opt/a/bin", ""),
])
def test_a_staged_tree_works_after_a_move_and_uninstalls(settings, launcher, libdir, tmp_path):
    stage, moved = tmp_path / "a stage", tmp_path / "moved"
    made("install", f"DESTDIR={stage}", *settings)
    stage.rename(moved)
    assert preloaded_by(moved / launcher / "clautoflush") == moved / libdir / "libclautoflush.so"

    (moved / libdir / "other").touch()
    made("uninstall", f"DESTDIR={moved}", *settings)
    assert files(moved) == {os.path.join(libdir, "other")}


def test_a_bin_folder_that_is_a_link(tmp_path):
    (tmp_path / "usr/bin").mkdir(parents=True)
    (tmp_path / "bin").symlink_to("usr/bin")
    made("install", f"PREFIX={tmp_path}")
    assert preloaded_by(tmp_path / "bin/clautoflush") == tmp_path / "lib/libclautoflush.so"


def test_the_checker_is_installed_once_built(tmp_path):
    require(CHECKER.exists(), CHECKER.name)
    made("install", f"PREFIX={tmp_path}")
    assert "share/man/man1/clautoflush-lint.1" in files(tmp_path)
    assert "clautoflush-lint" in succeeds(tmp_path / "bin/clautoflush-lint", "--help")
    made("uninstall", f"PREFIX={tmp_path}")
    assert not files(tmp_path)


@pytest.mark.parametrize("setting, wanted", [
    ("CHECKER=yes", True), ("CHECKER=no", False), ("CHECKER=", False)])
def test_the_checker_is_built_only_on_request(setting, wanted, tmp_path):
    commands = made("--dry-run", "install", setting, "LLVM_CONFIG=true", build=tmp_path)
    assert ("clautoflush-lint" in commands.splitlines()[-1]) == wanted


def test_only_the_users_pages_are_installed_and_their_links_work(tmp_path):
    doc = tmp_path / "share/doc/clautoflush"
    (doc / "docs").mkdir(parents=True)
    (doc / "docs/design.md").write_text("from an earlier version")
    made("install", f"PREFIX={tmp_path}")
    pages = {page.stem for page in doc.rglob("*.md")}
    assert {"README", "install", "servers"} < pages
    assert not pages & {"contributing", "design"}
    for page in doc.rglob("*.md"):
        for link in re.findall(r"\]\(([\w/]+\.md)", page.read_text()):
            assert (page.parent / link).exists(), page


def test_old_opencl_headers_are_refused_before_anything_is_compiled(tmp_path):
    (tmp_path / "CL").mkdir()
    (tmp_path / "CL/cl.h").touch()
    (tmp_path / "stdlib.h").touch()
    result = make("-k", f"CPPFLAGS=-nostdinc -I{tmp_path}", build=tmp_path / "build")
    assert result.status != 0 and result.err.count("v2020.03.13 or later") == 1
    assert "KhronosGroup/OpenCL-Headers" in result.err and "error:" not in result.err


def test_everyone_can_use_what_a_strict_umask_installed(tmp_path):
    before = os.umask(0o077)
    try:
        made("install", f"PREFIX={tmp_path}")
    finally:
        os.umask(before)
    for path in tmp_path.rglob("*"):
        runs = path.is_dir() or path.parent.name == "bin"
        assert path.stat().st_mode & 0o777 == (0o755 if runs else 0o644), path


def test_an_upgrade_leaves_the_library_of_running_programs_alone(tmp_path):
    made("install", f"PREFIX={tmp_path}")
    with open(tmp_path / "lib/libclautoflush.so", "rb") as in_use:
        made("install", f"PREFIX={tmp_path}")
        assert os.fstat(in_use.fileno()).st_nlink == 0


@pytest.mark.parametrize("setting", ["PREFIX=~/.local", "LIBDIR=lib64"])
def test_a_relative_folder_is_refused(setting, tmp_path):
    result = make("install", f"DESTDIR={tmp_path}/stage/", setting)
    assert result.status != 0 and "is not an absolute path" in result.err
    assert not files(tmp_path)
