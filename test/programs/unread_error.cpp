// Ends with bad indices that nobody has read: one of a thread that is gone, and one of a static object's
// destructor. Both must be printed.

#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

namespace {

std::FILE* printed = nullptr;
std::vector<std::string> expected;

void check_printed() {
    std::string all(1 << 12, '\0');
    if (std::fseek(printed, 0, SEEK_SET) != 0) std::_Exit(1);
    all.resize(std::fread(all.data(), 1, all.size(), printed));
    for (const std::string& line : expected) {
        if (all.find(line) == std::string::npos) std::_Exit(1);
    }
}

template <class B>
void gather_at(int index) {
    eval(weft::vector<float, B>{1, 2}(weft::vector<int, B>{index}));
    expected.push_back("on " + std::string(B::name) + " was still pending at exit: index " +
                       std::to_string(index));
}

template <class B>
struct gathers_last {
    gathers_last() { eval(weft::vector<float, B>(1) + 1); }
    ~gathers_last() { gather_at<B>(8); }  // NOLINT(bugprone-exception-escape)
};

template <class B>
void leave_errors() {
    if constexpr (!std::is_same_v<B, weft::backend::cpu>) {
        static const gathers_last<B> last;
        std::thread(gather_at<B>, 7).join();
    }
}

}  // namespace

int main() {
    printed = std::tmpfile();
    if (printed == nullptr || dup2(fileno(printed), STDERR_FILENO) < 0 || std::atexit(check_printed) != 0)
        return 1;
    leave_errors<weft::default_backend>();
#if defined(WEFT_HAS_OPENCL)
    leave_errors<weft::backend::opencl>();
#endif
}
