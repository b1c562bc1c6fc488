"""Runs a program on a chosen driver, with the library or without."""
import contextlib
import functools
import json
import os
import re
import shutil
import signal
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
LIBRARY = Path(os.environ.get("MUTANT", BUILD / "libclautoflush.so"))
DEBUG_LIBRARY = Path(os.environ.get("MUTANT", BUILD / "debug/libclautoflush.so"))
LAUNCHER = LIBRARY.with_name("clautoflush")

SIM_DEADLOCK = 86
TIMEOUT = int(os.environ.get("TIMEOUT", 120))

VENDORS = Path("/etc/OpenCL/vendors")
SYSTEM_LIBRARIES = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "")
XRT_HOME = BUILD / "tests/xrt"
ICDS = {
    "sim": BUILD / "tests/support/sim/libsim.so",
    "pocl": VENDORS / "pocl.icd",
    "rusticl": VENDORS / "rusticl.icd",
    "clover": VENDORS / "mesa.icd",
    "oclgrind": Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
    "xrt": SYSTEM_LIBRARIES / "libxilinxopencl.so.2",
}
# These build kernels. With no hardware, XRT has neither kernels nor buffers.
REAL_DRIVERS = ["pocl", "rusticl", "clover", "oclgrind"]
DRIVER_SETTINGS = {
    "pocl": {"POCL_DEVICES": "pthread"},
    "rusticl": {"RUSTICL_ENABLE": "llvmpipe", "LP_CL": "1"},
    "clover": {"LP_CL": "1"},
    "xrt": {"XCL_EMULATION_MODE": "noop", "XILINX_XRT": str(XRT_HOME), "STAGE_WORK": "markers"},
}


def require(present, what):
    """Skips a test on a machine that lacks something. In CI that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def plain_environment(driver):
    """Selects the driver, and leaves out the caller's variables that would change a test."""
    inherited = ("CLAUTOFLUSH_", "OCL_ICD_", "OPENCL_", "LD_PRELOAD", "SIM_", "STAGE_", "MAKE",
                 "MFLAGS")
    result = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
    if driver:
        result.update(DRIVER_SETTINGS.get(driver, {}), OCL_ICD_VENDORS=str(ICDS[driver]))
    return result


@functools.cache
def driver_version(driver):
    """A real driver's version as a tuple of numbers, or None if it offers no device here."""
    if not ICDS[driver].exists() or not shutil.which("clinfo"):
        return None
    if driver == "xrt":  # It looks for its parts in $XILINX_XRT/lib.
        XRT_HOME.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            (XRT_HOME / "lib").symlink_to(SYSTEM_LIBRARIES)
    listed = subprocess.run(["clinfo", "--raw", "--prop", "CL_DRIVER_VERSION"], timeout=TIMEOUT,
                            env=plain_environment(driver), capture_output=True, text=True).stdout
    found = re.search(r"CL_DRIVER_VERSION\D*(\d+(\.\d+)*)", listed)
    return found and tuple(map(int, found[1].split(".")))


def offered(driver):
    """Debian 12 has every driver, so in CI there a missing one fails the test."""
    if driver == "sim" or driver_version(driver):
        return True
    require(shutil.which("clinfo"), "clinfo")
    if os.environ.get("CI") and "VERSION_CODENAME=bookworm" in Path("/etc/os-release").read_text():
        pytest.fail(f"the driver {driver} is not installed, or has no device")
    return False


def require_driver(driver):
    if not offered(driver):
        pytest.skip(f"this system does not offer the driver {driver}")


def driver_names(driver):
    """What a control may call the driver. Up to 23.3, Rusticl had faults that it has since lost."""
    version = driver == "rusticl" and driver_version(driver)
    return {driver, "old-rusticl"} if version and version < (23, 3) else {driver}


def environment(driver="sim", preload=True, env=None, **options):
    """`preload` is a bool or a library. delay_ms=0 sets CLAUTOFLUSH_DELAY_MS, and so on."""
    if driver:
        require_driver(driver)
    result = plain_environment(driver)
    if preload:
        result["LD_PRELOAD"] = str(LIBRARY if preload is True else preload)
    result.update({f"CLAUTOFLUSH_{k.upper()}": str(v) for k, v in options.items()})
    result.update({k: str(v) for k, v in (env or {}).items()})
    return result


@dataclass
class Result:
    status: int
    out: str
    err: str

    def messages(self, kind=None):
        """The library's messages, from a run with log_format="json"."""
        lines = [json.loads(line) for line in self.err.split("\n") if line.startswith('{"type"')]
        return [line for line in lines if kind in (None, line["type"])]


def start(command, cwd=None, **settings):
    """Starts a program in a process group of its own. The settings are environment()'s."""
    return subprocess.Popen(
        [str(word) for word in command], env=environment(**settings), cwd=cwd,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        encoding="utf-8", errors="surrogateescape", start_new_session=True)


def stop(process):
    os.killpg(process.pid, signal.SIGKILL)
    out, err = process.communicate()
    return Result(process.returncode, out, err)


def run(command, timeout=TIMEOUT, **settings):
    """Runs a program to its end. A timeout fails the test."""
    process = start(command, **settings)
    try:
        out, err = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        pytest.fail(f"{command} did not end within {timeout} s: {stop(process)}")
    return Result(process.returncode, out, err)


def assert_hangs(command, first_line, **settings):
    """The control of a cure. The program prints that line just before it gets stuck."""
    if settings.get("driver", "sim") == "sim":
        result = run(command, **settings)
        assert result.status == SIM_DEADLOCK, result
        return
    process = start(command, **settings)
    try:
        assert process.stdout.readline() == first_line
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(timeout=1)
    finally:
        if process.returncode is None:
            stop(process)
