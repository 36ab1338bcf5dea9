#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdlib>

int main(int argc, char** argv) {
    setenv("WEFT_CACHE_DIR", "", 1);  // No test may depend on what an earlier run built.
    return Catch::Session().run(argc, argv);
}
