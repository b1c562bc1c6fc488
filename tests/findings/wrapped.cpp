// A missing flush behind each of two header-only wrappers.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <boost/compute/command_queue.hpp>
#include <boost/compute/system.hpp>

static void with_opencl_hpp()
{
    cl::Context context(cl::Device::getDefault());
    cl::CommandQueue producer(context), consumer(context); /* hpp queues */
    std::vector<cl::Event> events(1);
    producer.enqueueMarkerWithWaitList(nullptr, events.data()); /* hpp produce */
    consumer.enqueueBarrierWithWaitList(&events);
    consumer.finish(); /* hpp consume */
}

static void with_boost_compute()
{
    namespace compute = boost::compute;
    compute::device device = compute::system::default_device();
    compute::context context(device);
    compute::command_queue producer(context, device), consumer(context, device);
    compute::event event = producer.enqueue_marker(); /* boost produce */
    consumer.enqueue_barrier(event);
    consumer.finish(); /* boost consume */
}

int main()
try {
    with_opencl_hpp();
    with_boost_compute();
} catch (...) {
    return 1;
}
