// Returns from main with OpenCL work still queued. It must be done before static objects are destroyed.

#include <weft/opencl.hpp>

#include <cstdlib>

int main() {
    static weft::vector<float, weft::backend::opencl> x(1 << 22);
    for (int i = 0; i < 50; ++i) x += 1;

    static cl::Event end_of_queue;
    cl::CommandQueue(weft::opencl_queue(), true).enqueueMarkerWithWaitList(nullptr, &end_of_queue);
    return std::atexit([] {
        if (end_of_queue.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE) std::_Exit(1);
    });
}
