#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <locale>

#include "pretend.hpp"

namespace {

namespace fs = std::filesystem;
using weft::detail::opencl::disk_cache;

fs::path new_folder() {
    std::string name = (fs::temp_directory_path() / "weft-test-XXXXXX").string();
    REQUIRE(mkdtemp(name.data()) != nullptr);
    return name;
}

struct cache_folder {
    fs::path root = new_folder();
    fs::path folder = root / "opencl";

    ~cache_folder() {
        std::error_code ignored;
        fs::remove_all(root, ignored);
    }

    [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

    /// In a new context, which has no programs in memory.
    static int64_t compiles_for_an_evaluation() {
        weft::release_opencl();
        weft::reset_stats<B>();
        CHECK(to_host(vec<float>{1, 2} * 3) == floats{3, 6});
        return weft::stats<B>().compiles;
    }
};

}  // namespace

TEST_CASE_METHOD(cache_folder, "a program is built once, and again if its entry is damaged or stale") {
    const with_variable moved("WEFT_CACHE_DIR", root.string());
    CHECK(compiles_for_an_evaluation() == 1);
    CHECK(compiles_for_an_evaluation() == 0);
    REQUIRE(files().size() == 1);
    const fs::path entry = files().front();
    CHECK(fs::status(folder).permissions() == fs::perms::owner_all);

    for (const std::uintmax_t size : {fs::file_size(entry) - 1, std::uintmax_t{20}, std::uintmax_t{0}}) {
        fs::resize_file(entry, size);
        CHECK(compiles_for_an_evaluation() == 1);
    }
    std::fstream(entry, std::ios::in | std::ios::out).seekp(-40, std::ios::end) << "damage";
    CHECK(compiles_for_an_evaluation() == 1);
    CHECK(compiles_for_an_evaluation() == 0);
    {
        const pretend driver(CL_DRIVER_VERSION, "the next one");
        CHECK(compiles_for_an_evaluation() == 1);
    }
    const cl::Device device(weft::current_opencl_device().id, true);
    const pretend options(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config{CL_FP_ROUND_TO_NEAREST});
    weft::release_opencl();
    CHECK(compiles_for_an_evaluation() == 1);
    CHECK(files().size() == 3);
}

TEST_CASE_METHOD(cache_folder, "a program whose entry is from other source is rebuilt") {
    const with_variable moved("WEFT_CACHE_DIR", root.string());
    CHECK(to_host(vec<float>{1, 2} + 3) == floats{4, 5});
    REQUIRE(files().size() == 1);
    fs::rename(files().front(), root / "other");
    CHECK(compiles_for_an_evaluation() == 1);
    REQUIRE(files().size() == 1);
    fs::rename(root / "other", files().front());
    CHECK(compiles_for_an_evaluation() == 1);
    CHECK(compiles_for_an_evaluation() == 0);
}

TEST_CASE_METHOD(cache_folder, "a binary that the driver refuses is rebuilt") {
    const with_variable moved("WEFT_CACHE_DIR", root.string());
    CHECK(compiles_for_an_evaluation() == 1);
    std::ifstream entry(files().front());
    std::string key;
    std::getline(std::getline(entry, key), key, '\0');
    REQUIRE(disk_cache(folder).find(key));
    disk_cache(folder).store(key, std::string(500, 'x'));
    CHECK(compiles_for_an_evaluation() == 1);
    CHECK(compiles_for_an_evaluation() == 0);
}

TEST_CASE_METHOD(cache_folder, "a cache that cannot be written, or that others can write, costs a rebuild") {
    std::ofstream(root / "file") << "not a folder";
    for (const std::string& place : {(root / "file").string(), std::string()}) {
        const with_variable moved("WEFT_CACHE_DIR", place);
        CHECK(compiles_for_an_evaluation() + compiles_for_an_evaluation() == 2);
    }
    const with_variable moved("WEFT_CACHE_DIR", root.string());
    CHECK(compiles_for_an_evaluation() == 1);
    fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
    CHECK(compiles_for_an_evaluation() == 1);
}

TEST_CASE_METHOD(cache_folder, "an entry under another key's name is a miss") {
    const disk_cache cache(folder);
    cache.store("first", "1");
    const fs::path first = files().front();
    fs::rename(first, root / "kept");
    cache.store("other", "2");
    fs::rename(root / "kept", files().front());
    CHECK_FALSE(cache.find("other"));
}

TEST_CASE_METHOD(cache_folder, "the cache drops the entries that were used longest ago, and only its own") {
    const disk_cache cache(folder, 3500);
    const std::string value(1000, 'v');
    const auto let_time_pass = [&] {
        for (const fs::path& file : files())
            fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
    };
    for (const char* key : {"a", "b", "c"}) {
        cache.store(key, value);
        let_time_pass();
    }
    std::ofstream(folder / "notes") << std::string(5000, 'n');
    CHECK(cache.find("a") == value);
    let_time_pass();
    cache.store("d", value);
    cache.store("too large", std::string(4000, 'v'));
    CHECK((cache.find("a") && cache.find("c") && cache.find("d")));
    CHECK_FALSE(cache.find("b"));
    CHECK(files().size() == 4);
}

TEST_CASE_METHOD(cache_folder, "processes that write one entry at once always read a whole one") {
    const disk_cache cache(folder);
    for (const char letter : {'a', 'b', 'c', 'd'}) {
        if (fork() != 0) continue;
        for (int round = 0; round < 100; ++round) {
            cache.store("key", std::string(50'000, letter));
            const auto value = cache.find("key");
            if (!value || *value != std::string(50'000, value->front())) _exit(1);
        }
        _exit(0);
    }
    for (int child = 0; child < 4; ++child) {
        int status = -1;
        wait(&status);
        CHECK(status == 0);
    }
    CHECK(files().size() == 1);
}

TEST_CASE("generated source does not depend on the locale") {
    struct grouped_digits : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\1"; }
    };
    const auto work = 0.5 * matmul(weft::csr<float, B>(1, 1, {0, 1}, {0}, {2}), vec<float>{3});
    const std::string plain = opencl_source(work);
    const std::locale before = std::locale::global(std::locale(std::locale(), new grouped_digits));
    const std::string localized = opencl_source(work);
    std::locale::global(before);
    CHECK(localized == plain);
}
