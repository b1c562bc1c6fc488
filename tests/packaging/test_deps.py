"""scripts/deps.sh, on a PATH where the package tools are mocks and the real ones are absent."""
import shutil

import pytest

from harness import ROOT, run

BUILD_PACKAGES = ["gcc", "libc6-dev", "make", "opencl-c-headers", "uthash-dev"]


class Machine:
    def __init__(self, folder):
        self.folder = folder
        for tool in ("cat", "env", "paste", "sed", "sort", "tr"):
            (folder / tool).symlink_to(shutil.which(tool))
        self.mock("id", "echo 0")
        self.mock("dpkg-query", 'cat "$PATH/status"')
        self.mock("apt-get", 'echo "$DEBIAN_FRONTEND $*" >>"$PATH/calls"')
        self.mock("apt-cache", 'echo "$2 | 1.0"')
        self.has()

    def mock(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def has(self, *packages, more=""):
        (self.folder / "status").write_text("".join(f"installed {p} \n" for p in packages) + more)

    def run(self, *command):
        (self.folder / "calls").write_text("")
        result = run(command, driver=None, preload=False, cwd=ROOT,
                     env={"PATH": self.folder, "DEBIAN_FRONTEND": "dialog"})
        self.calls = (self.folder / "calls").read_text().splitlines()
        return result

    def deps(self, *goals):
        return self.run(ROOT / "scripts/deps.sh", *goals)

    def installs(self, *goals):
        assert self.deps(*goals).status == 0
        return self.calls[-1].split(" install -y --no-install-recommends ")[1].split()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_a_bare_machine_updates_and_installs_without_questions(machine):
    assert machine.installs() == BUILD_PACKAGES
    assert len(machine.calls) == 2 and machine.calls[0].endswith(" update")
    assert all(call.startswith("noninteractive ") for call in machine.calls)


@pytest.mark.parametrize("goal, needed, unneeded", [
    ("install", "uthash-dev", "clang"),
    ("demo", "mesa-opencl-icd", "python3-pytest"),
    ("test", "oclgrind", "piglit"),
    ("check", "shellcheck", "mesa-opencl-icd"),
    ("bench", "valgrind", "ffmpeg"),
    ("soak", "qemu-user", "shellcheck"),
    ("debian-13", "debootstrap", "mesa-opencl-icd"),
    ("mutants", "python3-pytest", "qemu-user"),
    ("dist", "musl-tools", "clang"),
    ("deb", "llvm-dev", "oclgrind"),
    ("soak-containers", "buildah", "shellcheck"),
    ("build/clautoflush-lint", "llvm-dev", "oclgrind"),
])
def test_a_goal_gets_what_it_needs_and_then_nothing(machine, goal, needed, unneeded):
    packages = machine.installs(goal)
    assert {needed, *BUILD_PACKAGES} <= set(packages) and unneeded not in packages
    machine.has(*packages)
    machine.mock("id", "echo 1000")
    result = machine.deps(goal)
    assert (result.status, result.out, result.err, machine.calls) == (0, "", "", [])


@pytest.mark.parametrize("words, package, wanted", [
    ("install CHECKER=yes", "llvm-dev", True), ("deb CHECKER=no", "llvm-dev", False),
    ("dist MACHINE=arm", "gcc-arm-linux-gnueabihf", True),
    ("dist MACHINE=aarch64", "gcc-aarch64-linux-gnu", True)])
def test_makes_settings_choose_packages(machine, words, package, wanted):
    machine.mock("apt-get", 'echo "$*" >>"$PATH/calls"; exit 1')  # so that make stops there
    machine.run(shutil.which("make"), "-s", "deps", *words.split())
    assert "uthash-dev" in machine.calls[-1] and (package in machine.calls[-1].split()) == wanted


def test_the_demo_gets_what_names_source_lines(machine):
    assert "libdw1" in machine.installs("demo")


@pytest.mark.parametrize("has_lists", ["true", 'test -s "$PATH/calls"'], ids=["before", "after"])
def test_a_driver_that_the_release_lacks_is_left_out(machine, has_lists):
    machine.mock("apt-cache", f'if {has_lists} && [ $2 != oclgrind ]; then echo "$2 | 1.0"; fi')
    packages = machine.installs("test")
    assert "libxrt1" in packages and "oclgrind" not in packages

    machine.has(*packages)
    assert machine.deps("test").status == 0
    assert not any("install" in call for call in machine.calls)
    assert len(machine.calls) == (0 if has_lists == "true" else 1)


def test_any_other_package_that_the_release_lacks_is_left_to_apt_to_refuse(machine):
    machine.mock("apt-cache", 'if [ $2 != ffmpeg ]; then echo "$2 | 1.0"; fi')
    assert "ffmpeg" in machine.installs("test")


def test_goals_add_up(machine):
    assert machine.installs("demo", "check") == sorted(
        {*machine.installs("demo"), *machine.installs("check")})


def test_removed_packages_are_missing_and_provided_ones_are_not(machine):
    machine.has("gcc-12", "libc6-dev", more=(
        "config-files uthash-dev \nnot-installed gcc \n"
        "installed make-guile make (= 4.3)\ninstalled headers other, opencl-c-headers\n"))
    assert machine.installs() == ["gcc", "uthash-dev"]


@pytest.mark.parametrize("user, uses", [(0, 0), (1000, 2)])
def test_sudo_is_only_for_others_than_root(machine, user, uses):
    machine.mock("id", f"echo {user}")
    machine.mock("sudo", 'echo sudo >>"$PATH/calls"; DEBIAN_FRONTEND= "$@"')
    assert machine.installs() == BUILD_PACKAGES
    assert machine.calls.count("sudo") == uses
    assert machine.calls[-1].startswith("noninteractive ")


def test_without_sudo_it_gives_the_command_for_root(machine):
    machine.mock("id", "echo 1000")
    result = machine.deps()
    assert (result.status, machine.calls) == (1, [])
    assert "apt-get install " + " ".join(BUILD_PACKAGES) in result.err


@pytest.mark.parametrize("failing, status", [("update", 0), ("install", 100)])
def test_only_a_failed_install_is_fatal(machine, failing, status):
    machine.mock("apt-get", f'case $* in *{failing}*) exit 100; esac')
    assert machine.deps().status == status


def test_another_system_gets_the_list(machine):
    (machine.folder / "apt-get").unlink()
    result = machine.deps("deb")
    assert result.status == 1
    assert "Debian and Ubuntu" in result.err and "dpkg-dev gcc" in result.err


def test_make_needs_no_compiler_to_reach_deps(machine):
    result = machine.run(shutil.which("make"), "-s", "deps")
    assert (result.status, result.err) == (0, "")
    assert machine.calls[-1].endswith(" ".join(BUILD_PACKAGES))
