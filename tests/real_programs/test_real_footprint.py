"""Other people's correct programs do not notice the library. SOAK makes their work ten times as
large, and runs each on both drivers."""
import os
import sys
from functools import partial
from pathlib import Path

import pytest

from footprint import bare_and_preloaded, differences
from harness import driver_names, require, run
from programs import TRANSPOSE_BY_OPENCL, ffmpeg, installed

SCALE = 10 if os.getenv("SOAK") else 1


def clfft(**settings):
    return run([installed("clFFT-client"), "-x", 64, "-p", 20 * SCALE], **settings)


def clblast(**settings):
    return run([installed("clblast_test_xaxpy"), "-q"], **settings)


def pyopencl(**settings):
    found = run([sys.executable, "-c", "import pyopencl"], driver=None, preload=False)
    require(found.status == 0, "PyOpenCL")
    return run([sys.executable, Path(__file__).with_name("pyopencl_sums.py"), 200 * SCALE],
               **settings)


PROGRAMS = {"ffmpeg": partial(ffmpeg, *TRANSPOSE_BY_OPENCL, seconds=SCALE), "clfft": clfft,
            "pyopencl": pyopencl, "clblast": clblast}
SOME = [("ffmpeg", "rusticl"), ("clfft", "pocl"), ("pyopencl", "pocl")]
ALL = [(name, driver) for name in PROGRAMS for driver in ("pocl", "rusticl")]


@pytest.mark.parametrize("name, driver", ALL if SCALE > 1 else SOME)
def test_footprint(name, driver):
    PROGRAMS[name](driver=driver, preload=False)  # fills the driver's cache of kernels
    bare, ours = bare_and_preloaded(PROGRAMS[name], driver=driver)
    assert bare.calls, "the calls were not counted"

    # That Rusticl's own waits are unsafe, so each is replaced.
    old = "old-rusticl" in driver_names(driver)
    replaced = {"clEnqueueMarkerWithWaitList", "clWaitForEvents"} if old else ()
    assert not differences(bare, ours, batches=driver == "rusticl", heap_kb=4096, peak_kb=32768,
                           guesses=5 * SCALE, varying=replaced)
