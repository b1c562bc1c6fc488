// A wait, or a polling loop, whose OpenCL call is made by opencl.hpp.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <iostream>

int main(int argc, char **)
{
    cl::Context context(cl::Device::getDefault());
    cl::CommandQueue queue(context);
    std::vector<cl::Event> gates{cl::UserEvent(context)};
    cl::Event behind;
    queue.enqueueMarkerWithWaitList(&gates, &behind);
    std::cout << "ready" << std::endl;
    while (argc > 1 && behind.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE)
        ;
    return queue.finish();
}
