#pragma once

// The folder of real files, read without weft.

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "reference.hpp"

namespace reference {

inline std::vector<double> scipy_operand(int64_t length) {
    return tabulate<double>(length, [](int64_t j) { return 1 + static_cast<double>(j % 7) / 8; });
}

inline std::vector<double> scipy_weights(int64_t length) {
    return tabulate<double>(length, [](int64_t i) { return 1 + static_cast<double>(i % 5) / 4; });
}

/// A row of an expected.tsv, which SciPy computed.
struct known_file {
    std::filesystem::path path;
    int64_t rows = 0;
    int64_t cols = 0;
    int64_t entries = 0;
    std::complex<double> total;
    double product_norm = 0;     ///< of the product with `scipy_operand`
    double transposed_norm = 0;  ///< of the transpose's product with `scipy_weights`
    int64_t square_entries = 0;  ///< of the product with its own transpose
    double square_norm = 0;
    std::string banner;  ///< in lower case

    [[nodiscard]] bool is(const std::string& kind) const { return banner.find(kind) != std::string::npos; }
};

inline std::vector<known_file> known_files(const std::filesystem::path& folder) {
    std::vector<known_file> files;
    std::ifstream table(folder / "expected.tsv");
    std::string line;
    std::getline(table, line);
    while (std::getline(table, line)) {
        known_file file;
        std::string name;
        std::istringstream fields(line);
        fields >> name >> file.rows >> file.cols >> file.entries;
        const auto next_value = [&] {
            std::string word;
            fields >> word;
            return std::stod(word);
        };
        file.total = {next_value(), next_value()};
        file.product_norm = next_value();
        file.transposed_norm = next_value();
        fields >> file.square_entries;
        file.square_norm = next_value();
        file.path = folder / name;
        std::getline(std::ifstream(file.path), file.banner);
        for (char& c : file.banner) c = static_cast<char>(std::tolower(c));
        files.push_back(file);
    }
    return files;
}

/// Reads a clean, real-valued coordinate file that is general or symmetric.
inline sparse read(const known_file& file) {
    std::ifstream in(file.path);
    std::string line;
    while (std::getline(in, line) && line.starts_with('%')) {
    }
    std::vector<std::map<int64_t, double>> rows(static_cast<std::size_t>(file.rows));
    for (int64_t row = 0, column = 0; in >> row >> column;) {
        double value = 1;
        if (!file.is("pattern")) in >> value;
        rows.at(static_cast<std::size_t>(row - 1))[column - 1] += value;
        if (file.is("symmetric") && row != column)
            rows.at(static_cast<std::size_t>(column - 1))[row - 1] += value;
    }

    sparse matrix;
    matrix.rows = file.rows;
    matrix.cols = file.cols;
    for (const auto& row : rows) {
        for (const auto& [column, value] : row) {
            matrix.columns.push_back(column);
            matrix.values.push_back(value);
        }
        matrix.offsets.push_back(std::ssize(matrix.columns));
    }
    return matrix;
}

}  // namespace reference
