// Fills a tensor of Arm Compute Library's, and reads it back. "across" reads on a second queue with
// no flush of the first; "sleep" and "flush" do that much before they wait, and are correct.
#include <arm_compute/core/CL/CLKernelLibrary.h>
#include <arm_compute/runtime/CL/CLScheduler.h>
#include <arm_compute/runtime/CL/CLTensor.h>
#include <iostream>
#include <unistd.h>

using namespace arm_compute;

int main(int argc, char **argv)
{
    std::string scenario = argc > 1 ? argv[1] : "";
    CLScheduler &scheduler = CLScheduler::get();
    scheduler.default_init();
    CLTensor tensor;
    tensor.allocator()->init(TensorInfo(TensorShape(1U), 1, DataType::S32));
    tensor.allocator()->allocate();
    std::cout << "ready" << std::endl;

    int sent = 42, fetched = 0;
    std::vector<cl::Event> written(1);
    const cl::Buffer &buffer = tensor.cl_buffer();
    cl::CommandQueue &queue = scheduler.queue();
    queue.enqueueWriteBuffer(buffer, CL_FALSE, 0, sizeof sent, &sent, nullptr, written.data());
    if (scenario == "across") {
        cl::CommandQueue other(scheduler.context(), CLKernelLibrary::get().get_device());
        other.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof fetched, &fetched, &written);
    } else {
        queue.enqueueReadBuffer(buffer, CL_FALSE, 0, sizeof fetched, &fetched);
        if (scenario == "flush")
            queue.flush();
        else
            sleep(1);
        scheduler.sync();
    }
    std::cout << (fetched == sent ? "right" : "wrong") << std::endl;
}
