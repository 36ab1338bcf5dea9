// Row 12a: matmul(A, x), in double, on the Matrix Market files of a folder.

#include <weft/io.hpp>

#include <cctype>
#include <filesystem>
#include <fstream>

#include "arena.hpp"
#include "products.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// Integers and patterns count as real. Anything else that is wrong with a file is for the reader to report.
bool is_complex_or_dense(const fs::path& file) {
    std::ifstream in(file);
    std::string banner;
    std::getline(in, banner);
    for (char& c : banner) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return banner.find("complex") != std::string::npos || banner.find("array") != std::string::npos;
}

std::vector<fs::path> real_files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::directory_entry& each : fs::directory_iterator(folder)) {
        if (each.is_regular_file() && each.path().extension() == ".mtx" && !is_complex_or_dense(each.path()))
            files.push_back(each.path());
    }
    std::sort(files.begin(), files.end());
    return files;
}

}  // namespace

measurements on_real_matrices(
    const std::string& work, const settings& chosen,
    const std::function<measurement(const pattern&, const std::vector<double>&)>& measure) {
    if (!fs::is_directory(chosen.matrices)) return {};
    measurements results;
    for (const fs::path& file : real_files_in(chosen.matrices)) {
        const auto A = weft::read_matrix_market<double, weft::backend::cpu>(file);
        if (A.nnz() == 0) continue;
        const csr_pointers<double> a = pointers_of(A);
        const pattern shape{
            a.rows, a.cols, {a.offsets, a.offsets + a.rows + 1}, {a.columns, a.columns + a.entries}};
        results.push_back(
            named(work + ", " + file.stem().string(), measure(shape, {a.values, a.values + a.entries})));
    }
    return results;
}

measurements real_matrices(const settings& chosen) {
    if (!fs::is_directory(chosen.matrices))
        throw row_skipped("there is no folder " + chosen.matrices + "; name one with --matrices");
    measurements results =
        on_real_matrices("A * x", chosen, [&](const pattern& shape, const std::vector<double>& values) {
            return measure_matrix_vector(chosen, shape, values);
        });
    if (results.empty()) throw row_skipped(chosen.matrices + " has no real sparse .mtx file");
    return results;
}

}  // namespace bench
