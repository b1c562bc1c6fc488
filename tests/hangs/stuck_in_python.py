"""Hangs in PyOpenCL. Run by pytest, it hangs while stderr is being captured."""
import pyopencl as cl


def test_hangs():
    context = cl.Context(cl.get_platforms()[0].get_devices())
    gate = cl.UserEvent(context)
    print("ready", flush=True)
    cl.wait_for_events([gate])


if __name__ == "__main__":
    test_hangs()
