// A wait that never ends, behind the C++ wrapper.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

int main(int argc, char **)
try {
    cl::Context context(cl::Device::getDefault());
    cl::CommandQueue queue(context);
    std::vector<cl::Event> gate{cl::UserEvent(context)};
    cl::Event behind;
    queue.enqueueMarkerWithWaitList(&gate, &behind);
    if (argc > 1)
        behind.wait(); /* hpp wait */
    queue.finish();    /* hpp finish */
} catch (...) {
    return 1;
}
