#pragma once

// What the programs of rows 14 and 17 share: PROGRAM BACK-END [FOLDER [JOB...]]
// Each prints a line of JSON for each job. Unless FOLDER is "-", it saves the operands and the result there,
// for compare.py to check and to time the peers on.

#include <weft/io.hpp>
#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <algorithm>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "../measure.hpp"

namespace bench {

using std::int64_t;

struct request {
    std::string folder = "-";
    std::vector<std::string> jobs;  ///< all if empty
};

template <class B>
class harness {
public:
    explicit harness(request asked) : asked_(std::move(asked)) {}

protected:
    using vector = weft::vector<float, B>;

    static constexpr bool on_cpu = std::is_same_v<B, weft::backend::cpu>;
    static constexpr int log_mebi = on_cpu ? 16 : 20;
    static constexpr int64_t mebi = int64_t{1} << log_mebi;

    [[nodiscard]] bool wants(const std::string& job) const {
        return asked_.jobs.empty() ||
               std::find(asked_.jobs.begin(), asked_.jobs.end(), job) != asked_.jobs.end();
    }

    template <class Array>
    void save(const std::string& name, const Array& values) const {
        if (asked_.folder != "-") weft::save_npy(asked_.folder + "/" + name + ".npy", values);
    }

    [[nodiscard]] const vector& numbers() const { return numbers_; }

    /// The same numbers serve every job, in whatever shape.
    template <class... Extents>
    [[nodiscard]] auto data(Extents... extents) const {
        const vector line = numbers_(weft::slice(0, (int64_t{1} * ... * extents)));
        return weft::array<float, sizeof...(Extents), B>(reshape(line, extents...));
    }

    /// `loop` writes the same result through a pointer. It runs only against `cpu`.
    template <class Result>
    void measure(const std::string& job, Result& result, const std::function<void()>& run_weft,
                 const std::function<void(typename Result::value_type*)>& loop = {}) const {
        if (!wants(job)) return;
        result = typename Result::value_type{0};
        run_weft();
        save(job, result);
        contenders field{{"weft", run_weft}};
        weft::array<typename Result::value_type, Result::rank, weft::backend::cpu> theirs;
        if constexpr (on_cpu) {
            if (loop) {
                theirs = Result(result.shape());
                field.push_back({"OpenMP loop", [&] { loop(theirs.data()); }});
                field.back().run();
                if (!(item(norm(theirs - result)) <= 1e-2 * item(norm(result))))
                    throw std::runtime_error(job + ": the loop and weft differ");
            }
        }
        std::cout << R"({"job": ")" << job << '"';
        for (const timing& each : median_times(field, weft::synchronize<B>))
            std::cout << ", \"" << each.name << "\": " << each.seconds;
        std::cout << "}\n" << std::flush;
    }

private:
    [[nodiscard]] vector saved_numbers() const {
        vector numbers = weft::normal<float>(1, 128 * mebi);
        save("numbers", numbers);
        return numbers;
    }

    request asked_;
    vector numbers_ = saved_numbers();
};

/// Runs `Jobs<B>` on the back end that the command line names, and gives the exit code.
template <template <class> class Jobs>
int run_jobs(int argc, char** argv) try {
    const std::string backend = argc > 1 ? argv[1] : "";
    request asked;
    if (argc > 2) asked = {argv[2], {argv + 3, argv + argc}};
    const auto ran_on = [&]<class B>(B) {
        if (backend == B::name) Jobs<B>(asked).run();
        return backend == B::name;
    };
#if defined(KOKKOS_ENABLE_CUDA)
    if (ran_on(weft::backend::cuda{})) return 0;
#else
    if (ran_on(weft::backend::cpu{})) return 0;
#if defined(WEFT_HAS_OPENCL)
    if (ran_on(weft::backend::opencl{})) return 0;
#endif
#endif
    std::cerr << "usage: " << argv[0] << " BACK-END [FOLDER [JOB...]]\n"
              << "A CUDA build has cuda, and any other cpu and opencl\n";
    return 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}

}  // namespace bench
