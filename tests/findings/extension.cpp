// Native code for Python to call. It brings the C++ runtime, outside the global scope.
#include <CL/cl.h>
#include <atomic>
#include <stdexcept>
#include <thread>

static std::atomic<int> stage;

namespace engine
{
__attribute__((noinline)) int transfer(cl_command_queue from, cl_command_queue to)
{
    cl_event event;
    clEnqueueMarkerWithWaitList(from, 0, nullptr, &event); /* native produce */
    clEnqueueBarrierWithWaitList(to, 1, &event, nullptr);
    if (clFinish(to) == CL_SUCCESS)
        throw std::runtime_error("exceptions still work");
    return 1;
}
} // namespace engine

extern "C" int owe(cl_command_queue from, cl_command_queue to)
try {
    return engine::transfer(from, to);
} catch (const std::runtime_error &) {
    return 0;
}

// One thread calls this without the GIL, and another calls the next with it.
extern "C" int owe_when_awaited(cl_command_queue from, cl_command_queue to)
{
    stage = 1;
    while (stage != 2)
        std::this_thread::yield();
    int result = owe(from, to);
    stage = 3;
    return result;
}

extern "C" int has_begun()
{
    return stage == 1;
}

extern "C" void await_owing()
{
    stage = 2;
    while (stage != 3)
        std::this_thread::yield();
}
