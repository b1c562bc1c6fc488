// Earlier versions made the samples in this folder from this program. Their fingerprints depend on
// its name and on the numbers of its lines, so add to it only at the end.
#include <CL/cl.h>

#include <atomic>
#include <tuple>
#include <utility>

static cl_command_queue a, b;
static std::atomic<bool> called;

template <int> struct operand_of_an_expression_template_with_a_name_that_takes_some_room {
};

template <int... N> auto expression(std::integer_sequence<int, N...>)
{
    return std::tuple<operand_of_an_expression_template_with_a_name_that_takes_some_room<N>...>();
}

namespace vex
{
template <typename T> __attribute__((always_inline)) inline unsigned long copy(const T &)
{
    cl_event event;
    clEnqueueMarkerWithWaitList(a, 0, nullptr, &event);
    clEnqueueBarrierWithWaitList(b, 1, &event, nullptr);
    return clFinish(b);
}

template <typename T> struct vector {
    template <typename E> __attribute__((noinline)) vector &operator<<=(const E &)
    {
        cl_event event;
        clEnqueueMarkerWithWaitList(a, 0, nullptr, &event);
        clEnqueueBarrierWithWaitList(b, 1, &event, nullptr);
        clFinish(b);
        return *this;
    }
};

template <typename T> __attribute__((noinline)) void poll(const T &)
{
    cl_event event;
    clEnqueueMarkerWithWaitList(a, 0, nullptr, &event);
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
}

template <typename T> __attribute__((noinline)) void notify(const T &)
{
    cl_event event;
    clEnqueueMarkerWithWaitList(b, 0, nullptr, &event);
    clSetEventCallback(
        event, CL_COMPLETE, [](cl_event, cl_int, void *) { called = true; }, nullptr);
    while (!called)
        ;
}
} // namespace vex

int main()
{
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    a = clCreateCommandQueue(context, device, 0, nullptr);
    b = clCreateCommandQueue(context, device, 0, nullptr);

    // The names are inlined, long, long even when mangled, and too long for the demangler.
    vex::copy(0);
    vex::vector<float>() <<= expression(std::make_integer_sequence<int, 4>());
    vex::poll(expression(std::make_integer_sequence<int, 30>()));
    vex::notify(expression(std::make_integer_sequence<int, 150>()));
}
