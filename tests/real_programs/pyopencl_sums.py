"""Adds to an array on one queue, as often as the argument says, and now and then fetches it."""
import sys

import numpy
import pyopencl
import pyopencl.array

queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()))
array = pyopencl.array.to_device(queue, numpy.zeros(1024, dtype=numpy.int32))
for step in range(1, int(sys.argv[1]) + 1):
    array += 1
    if step % 10 == 0 and (array.get() != step).any():
        sys.exit("wrong")
