#pragma once

// What the examples share: the command line, the choice of back end, progress and the check.

#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

namespace example {

using cpu = weft::backend::cpu;

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
    std::ostringstream message;
    (message << ... << parts);
    throw std::runtime_error(message.str());
}

/// Prints the failure and gives its exit code, which differs from that of a wrong answer.
inline int report(const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 2;
}

/// Accepts what `usage` lists, as in "solve [--steps N] [FILE.mtx]", `--backend NAME` and `--help`.
class command_line {
public:
    command_line(int argc, char** argv, std::string usage) {
        usage += " [--backend cpu|cuda|opencl]";
        for (int i = 1; i < argc; ++i) {
            const std::string word = argv[i];
            if (word == "--help" || word == "-h") {
                std::cout << "usage: " << usage << '\n';
                std::exit(0);
            }
            if (word.starts_with("--") && usage.find('[' + word + ' ') != std::string::npos && i + 1 < argc) {
                options_[word] = argv[++i];
            } else if (!word.starts_with('-') && usage.find("FILE") != std::string::npos && !file_) {
                file_ = word;
            } else {
                fail("usage: ", usage);
            }
        }
        std::cout.precision(3);
        std::cerr.precision(3);
        std::cout << std::unitbuf;
    }

    const std::optional<std::string>& file() const { return file_; }

    int number(const std::string& option, int fallback, int least, int most) const {
        if (!options_.contains(option)) return fallback;
        const std::string& text = options_.at(option);
        int value = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most)
            fail(option, " takes a whole number from ", least, " to ", most, ", not '", text, "'");
        return value;
    }

    /// Calls `is_right(B{})` for the chosen back end, or else for each there is, and gives the exit code.
    template <class Work>
    int on_backends(const Work& is_right) const {
        const bool chosen = options_.contains("--backend");
        const auto wants = [&](const char* name) { return !chosen || options_.at("--backend") == name; };
        int runs = 0;
        bool all_right = true;
        const auto run = [&](auto backend, const std::string& title) {
            std::cout << "\n== " << title << '\n';
            all_right &= is_right(backend);
            ++runs;
        };

        if (wants("cpu")) run(cpu{}, "cpu");
#if defined(KOKKOS_ENABLE_CUDA)
        if (wants("cuda")) run(weft::backend::cuda{}, "cuda");
#endif
#if defined(WEFT_HAS_OPENCL)
        if (wants("opencl") && (chosen || has_opencl_device()))
            run(weft::backend::opencl{}, "opencl: " + weft::opencl_device_name());
#endif
        if (runs == 0) fail("this build has no back end '", options_.at("--backend"), "'");
        return all_right ? 0 : 1;
    }

private:
#if defined(WEFT_HAS_OPENCL)
    static bool has_opencl_device() try {
        static_cast<void>(weft::current_opencl_device());
        return true;
    } catch (const weft::backend_error& absent) {
        std::cout << "\nskipping opencl: " << absent.what() << '\n';
        return false;
    }
#endif

    std::map<std::string, std::string> options_;
    std::optional<std::string> file_;
};

/// Prints at most a line a second, so a short run is silent.
class progress {
public:
    template <class... Parts>
    void show(const Parts&... parts) {
        if (clock::now() - shown_ < std::chrono::seconds(1)) return;
        shown_ = clock::now();
        (std::cerr << ... << parts) << '\n';
    }

private:
    using clock = std::chrono::steady_clock;
    clock::time_point shown_ = clock::now();
};

/// The largest of many errors. Unlike std::max, it keeps a NaN.
class largest_error {
public:
    void add(double error) {
        if (std::isnan(error) || std::abs(error) > value_) value_ = std::abs(error);
    }

    bool check(const char* what, double allowed) const {
        const bool right = value_ <= allowed;
        std::cout << what << ": " << value_ << " (allowed " << allowed << (right ? ")\n" : ") WRONG\n");
        return right;
    }

private:
    double value_ = 0;
};

inline bool check(const char* what, double error, double allowed) {
    largest_error only;
    only.add(error);
    return only.check(what, allowed);
}

/// Calls `visit(row, column, value)` in a plain loop, for checks that owe nothing to weft's kernels.
template <class T, class Visit>
void for_each_entry(const weft::csr<T, cpu>& matrix, const Visit& visit) {
    const int* offsets = matrix.offsets().data();
    const int* columns = matrix.indices().data();
    const T* values = matrix.values().data();
    for (std::size_t row = 0; row < static_cast<std::size_t>(matrix.rows()); ++row) {
        for (int entry = offsets[row]; entry < offsets[row + 1]; ++entry)
            visit(row, static_cast<std::size_t>(columns[entry]), values[entry]);
    }
}

}  // namespace example
