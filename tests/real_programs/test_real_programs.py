"""Unmodified programs on Rusticl, where a missing flush hangs and a careless one corrupts."""
import os
import re
import sys
from pathlib import Path

import pytest

from harness import BUILD, assert_hangs, driver_names, require, run
from programs import TRANSPOSE_BY_OPENCL, ffmpeg, installed

# What goes wrong here is a race, so `make soak` repeats each run.
repeated = pytest.mark.parametrize("attempt", range(int(os.environ.get("REAL_RUNS", "1"))))


def check_ffmpeg(**options):
    expected = ffmpeg("transpose", driver=None, preload=False).out
    assert expected.startswith("MD5=")
    result = ffmpeg(*TRANSPOSE_BY_OPENCL, driver="rusticl", **options)
    assert (result.status, result.out) == (0, expected), result.err
    return result


def check_clblast(**options):
    result = run([installed("clblast_test_xaxpy"), "-q"], driver="rusticl", **options)
    assert result.status == 0, result
    assert re.search(r"\b[1-9]\d* test\(s\) passed", result.out)
    assert set(re.findall(r"(\d+) test\(s\) failed", result.out)) == {"0"}
    return result


def check_clfft(**options):
    result = run([installed("clFFT-client"), "-x", "64"], driver="rusticl", **options)
    assert result.status == 0 and "*PASS*" in result.out, result
    return result


@repeated
@pytest.mark.parametrize("mode", ["fix", "eager"])
@pytest.mark.parametrize("check", [check_ffmpeg, check_clblast])
def test_correct_program_stays_right(check, mode, attempt):
    assert "clautoflush[" not in check(mode=mode).err


@pytest.mark.parametrize("check", [check_ffmpeg, check_clblast, check_clfft])
def test_correct_program_has_no_findings(check):
    result = check(log="info", log_format="json")
    assert [message["type"] for message in result.messages()] == ["active", "summary"]


@repeated
def test_starpu_stays_right(attempt, tmp_path):
    programs = list(Path("/usr/lib").glob("*/starpu/examples/variable"))
    require(programs, "starpu-examples")
    result = run(programs[:1], driver="rusticl", env={
        "STARPU_HOME": tmp_path, "STARPU_OPENCL_ONLY_ON_CPUS": 1, "STARPU_NCPU": 0})
    assert result.status == 0 and "result is correct" in result.err, result


def pyopencl_fetch():
    found = run([sys.executable, "-c", "import pyopencl"], driver=None, preload=False)
    require(found.status == 0, "PyOpenCL")
    return [sys.executable, Path(__file__).with_name("pyopencl_fetch.py")]


def boost_then():
    return [BUILD / "tests/real_programs/boost_then"]


forgetful = pytest.mark.parametrize("program", [pyopencl_fetch, boost_then])


@repeated
@forgetful
@pytest.mark.parametrize("delay_ms", [10, 0])
def test_forgetful_program_is_cured(program, delay_ms, attempt):
    result = run(program(), driver="rusticl", delay_ms=delay_ms)
    assert (result.status, result.out) == (0, "waiting\nright\n"), result.err


@pytest.mark.parametrize("program, hangs_on", [
    (pyopencl_fetch, "old-rusticl"), (boost_then, "rusticl")])
def test_forgetful_program_bare(program, hangs_on):
    if hangs_on in driver_names("rusticl"):
        assert_hangs(program(), "waiting\n", driver="rusticl", preload=False)
    else:
        assert run(program(), driver="rusticl", preload=False).out == "waiting\nright\n"
