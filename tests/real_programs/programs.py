"""Runs programs that other people wrote."""
import shutil

from harness import require, run

TRANSPOSE_BY_OPENCL = ["hwupload,transpose_opencl,hwdownload,format=yuv420p",
                       "-init_hw_device", "opencl=cl", "-filter_hw_device", "cl"]


def installed(program):
    require(shutil.which(program), program)
    return program


def ffmpeg(filters, *device, seconds=2, **settings):
    return run([installed("ffmpeg"), "-nostdin", "-v", "error", *device, "-f", "lavfi", "-i",
                f"testsrc=size=320x240:rate=25:duration={seconds}", "-vf",
                f"format=yuv420p,{filters}", "-f", "md5", "-"], **settings)
