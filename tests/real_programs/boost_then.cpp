// Waits for the continuation of a Boost.Compute copy, which nothing has flushed.
#include <future>
#include <iostream>
#include <numeric>
#include <vector>

#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/system.hpp>

namespace compute = boost::compute;

int main()
try {
    compute::command_queue queue = compute::system::default_queue();
    std::vector<int> sent(1024), received(sent.size());
    std::iota(sent.begin(), sent.end(), 0);
    compute::vector<int> device(sent.begin(), sent.end(), queue);

    std::promise<void> copied;
    std::cout << "waiting" << std::endl;
    auto copy = compute::copy_async(device.begin(), device.end(), received.begin(), queue);
    copy.then([&copied] { copied.set_value(); });
    copied.get_future().wait();

    queue.finish();
    std::cout << (received == sent ? "right" : "wrong") << std::endl;
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << std::endl;
    return 1;
}
