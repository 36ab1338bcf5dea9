// Run with no OpenCL driver in sight: the back end must say so, and not run somewhere else.

#include <weft/opencl.hpp>

#include <iostream>
#include <string_view>

int main() {
    try {
        const weft::vector<float, weft::backend::opencl> x(3);
    } catch (const weft::backend_error& absent) {
        if (std::string_view(absent.what()).find("no device. Install") != std::string_view::npos) return 0;
        std::cout << absent.what() << '\n';
        return 1;
    }
    std::cout << "found " << weft::opencl_device_name() << '\n';
    return 2;
}
