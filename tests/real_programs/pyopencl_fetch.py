"""Computes an array on one queue and fetches it on another. PyOpenCL flushes only the second."""
import numpy
import pyopencl
import pyopencl.array

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices())
compute, transfer = pyopencl.CommandQueue(context), pyopencl.CommandQueue(context)
numbers = numpy.arange(1024, dtype=numpy.int32)
array = pyopencl.array.to_device(compute, numbers)  # dropping it would wait, and so flush
doubled = array * 2

print("waiting", flush=True)
print("right" if (doubled.get(queue=transfer) == numbers * 2).all() else "wrong")
