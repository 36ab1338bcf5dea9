#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
    setenv("WEFT_CACHE_DIR", "", 1);  // No test may depend on what an earlier run built.
    Catch::Session session;
    const int failures = session.run(argc, argv);
    if (failures == 0 || session.configData().abortAfter != 1) return failures;
    // Under --abort, nothing runs at exit: MPI_Finalize would wait for processes that wait for this one.
    static_cast<void>(std::fflush(nullptr));
    std::_Exit(EXIT_FAILURE);
}
