"""Missing flushes in Python. Run it as `two_faults.py FUNCTION`, or with pytest."""
import ctypes
import multiprocessing
import sys
import threading

import pyopencl as cl


def queues():
    context = cl.Context(cl.get_platforms()[0].get_devices())
    return cl.CommandQueue(context), cl.CommandQueue(context)


def handles():
    handles.kept = queues()
    return [ctypes.c_void_p(queue.int_ptr) for queue in handles.kept]


def test_first():
    a, b = queues()
    buffer = cl.Buffer(a.context, cl.mem_flags.READ_WRITE, 4)
    event = cl.enqueue_copy(a, buffer, b"1234", is_blocking=False)  # first produce
    cl.enqueue_copy(b, bytearray(4), buffer, wait_for=[event])  # first consume


def test_second():
    a, b = queues()
    buffer = cl.Buffer(a.context, cl.mem_flags.READ_WRITE, 4)
    event = cl.enqueue_copy(a, buffer, b"1234", is_blocking=False)  # second produce
    cl.enqueue_copy(b, bytearray(4), buffer, wait_for=[event])  # second consume


def both():
    test_first()  # both
    test_second()


def by_kernel():
    a, b = queues()
    kernel = cl.Program(a.context, "kernel void idle() {}").build().idle
    cl.enqueue_barrier(b, wait_for=[kernel(a, (1,), None)])  # kernel produce
    b.finish()  # kernel consume


def by_ctypes():
    opencl, (a, b), event = ctypes.CDLL("libOpenCL.so.1"), handles(), ctypes.c_void_p()
    opencl.clEnqueueMarkerWithWaitList(a, 0, None, ctypes.byref(event))  # ctypes produce
    opencl.clEnqueueBarrierWithWaitList(b, 1, ctypes.byref(event), None)
    opencl.clFinish(b)  # ctypes consume


def after_subinterpreter():
    import _xxsubinterpreters as interpreters
    other = interpreters.create()
    interpreters.run_string(other, "pass")
    if sys.argv[2] == "closed":
        interpreters.destroy(other)
    by_ctypes()


def in_subinterpreter():
    """The call is made with the GIL held, and taking that again would never return."""
    import _xxsubinterpreters as interpreters
    interpreters.run_string(interpreters.create(), f"""if True:
        from ctypes import PyDLL, byref, c_void_p
        opencl, event = PyDLL("libOpenCL.so.1"), c_void_p()
        a, b = map(c_void_p, {[handle.value for handle in handles()]})
        opencl.clEnqueueMarkerWithWaitList(a, 0, None, byref(event))
        opencl.clEnqueueBarrierWithWaitList(b, 1, byref(event), None)
        opencl.clFinish(b)""")


def in_pool():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply(test_first)


def while_raising():
    """The queue is released, which flushes it, while the exception is on its way."""
    try:
        [queues(), 1 / 0]
    except ZeroDivisionError:
        test_first()


def by_extension():
    assert ctypes.PyDLL(sys.argv[2]).owe(*handles()) == 0  # extension


def while_the_gil_is_held():
    thread = threading.Thread(target=ctypes.CDLL(sys.argv[2]).owe_when_awaited, args=handles())
    thread.start()
    holding = ctypes.PyDLL(sys.argv[2])
    while not holding.has_begun():
        pass
    holding.await_owing()
    thread.join()


def at_shutdown():
    """A finalizer calls OpenCL while the interpreter is being torn down."""
    opencl = ctypes.CDLL("libOpenCL.so.1")
    late = type("Late", (), {"__del__": lambda self: self.finish(self.queue)})()
    late.finish, late.queue, late.kept = opencl.clFinish, handles()[0], handles.kept
    at_shutdown.late = late
    test_first()


def hangs():
    queue = queues()[0]
    cl.enqueue_marker(queue, wait_for=[gate := cl.UserEvent(queue.context)])
    queue.finish()  # python hang
    return gate


if __name__ == "__main__":
    globals()[sys.argv[1]]()
