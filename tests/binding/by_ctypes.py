"""The program of forget.h, through ctypes."""
import ctypes
import ctypes.util
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

ALL_DEVICES, READ_WRITE, EXECUTION_STATUS = c_uint64(0xFFFFFFFF), c_uint64(1), 0x11D3
START, SIZE = c_size_t(0), c_size_t(ctypes.sizeof(c_int))
cl = ctypes.CDLL(ctypes.util.find_library("OpenCL"))


def create(function, *arguments):
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))


platform, device, written, read = (c_void_p() for _ in range(4))
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, ALL_DEVICES, 1, byref(device), None)
context = create(cl.clCreateContext, None, 1, byref(device), None, None)
writer, reader = (create(cl.clCreateCommandQueue, context, device, c_uint64(0)) for _ in range(2))
buffer = create(cl.clCreateBuffer, context, READ_WRITE, SIZE, None)
sent, received, status = c_int(42), c_int(0), c_int(1)

cl.clEnqueueWriteBuffer(writer, buffer, 0, START, SIZE, byref(sent), 0, None, byref(written))
cl.clEnqueueReadBuffer(reader, buffer, 0, START, SIZE, byref(received), 1, byref(written),
                       byref(read))
print("waiting", flush=True)
while status.value > 0:
    assert cl.clGetEventInfo(read, EXECUTION_STATUS, SIZE, byref(status), None) == 0
print("right" if received.value == sent.value else "wrong")
