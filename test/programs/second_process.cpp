// Runs itself twice with an empty program cache: the first run must compile, and the second must not.

#include <weft/opencl.hpp>

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

namespace {

using weft::backend::opencl;

constexpr int wrong_result = 255;

int compiles_for_some_work() {
    const weft::csr<float, opencl> a(2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3});
    const bool is_right = item(sum(matmul(a, weft::vector<float, opencl>{1, 10}))) == 18;
    return is_right ? static_cast<int>(weft::stats<opencl>().compiles) : wrong_result;
}

int compiles_in_new_process() {
    if (fork() == 0) std::exit(compiles_for_some_work());
    int status = 0;
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : wrong_result;
}

}  // namespace

int main() {
    std::string folder = (std::filesystem::temp_directory_path() / "weft-test-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr) return 1;
    unsetenv("WEFT_CACHE_DIR");
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
    const int first = compiles_in_new_process();
    const int second = compiles_in_new_process();
    const bool is_in_users_folder = std::filesystem::is_directory(folder + "/weft/opencl");
    std::filesystem::remove_all(folder);

    if (first > 0 && first != wrong_result && second == 0 && is_in_users_folder) return 0;
    std::cout << first << " compiles, and then " << second << '\n';
    return 1;
}
