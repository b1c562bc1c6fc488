"""The scenarios on other C libraries and, in `make soak`, on other processors."""
import os
import shutil

import pytest

from expected import SCENARIOS, assert_right
from harness import BUILD, SIM_DEADLOCK, require, run
from ship import made_in_turn, need_sysroot, tarball

EMULATORS = {"i686-linux-gnu": "qemu-i386", "aarch64-linux-gnu": "qemu-aarch64",
             "arm-linux-gnueabihf": "qemu-arm"}


def check_scenarios(port, command):
    """`command` gives the words that start a program, given its libraries' folder and a preload."""
    made_in_turn("-j2", f"port-{port}")
    build = BUILD / f"port-{port}"

    def scenario(name, preload, **settings):
        words = command(build / "tests/sim/standalone", preload and build / "libclautoflush.so")
        return run([*words, build / "tests/scenarios/scenario", name], driver=None, preload=False,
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
