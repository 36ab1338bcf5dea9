#pragma once

#include <weft/io.hpp>

#include <exception>
#include <optional>
#include <random>
#include <string>

#include "mpi/support.hpp"
#include "support/scratch_folder.hpp"

// The answers are those of the inner back end, whose own tests are in test/files/.

inline bool is_first_process() { return weft::process_rank() == 0; }
inline bool is_last_process() { return weft::process_rank() + 1 == weft::process_count(); }

/// A folder that the first process makes, and that all can see.
class common_folder {
public:
    common_folder() {
        std::array<char, 4096> name{};
        if (is_first_process()) (own_.emplace() / "").string().copy(name.data(), name.size() - 1);
        MPI_Bcast(name.data(), name.size(), MPI_CHAR, 0, MPI_COMM_WORLD);
        path_ = name.data();
    }

    common_folder(const common_folder&) = delete;
    common_folder& operator=(const common_folder&) = delete;

    /// A process whose test has failed must not wait for others that wait for it elsewhere.
    ~common_folder() {
        if (std::uncaught_exceptions() == 0) MPI_Barrier(MPI_COMM_WORLD);
    }

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

    /// A name that ends in .gz gets the content compressed.
    [[nodiscard]] std::filesystem::path put(const std::string& name, const std::string& content) const {
        MPI_Barrier(MPI_COMM_WORLD);
        if (is_first_process()) {
            std::ofstream file(path_ / name, std::ios::binary);
            const auto write = [&](std::string_view bytes) { file << bytes; };
            if (name.ends_with(".gz")) {
                weft::detail::write_deflated(write, weft::detail::packing::gzip,
                                             [&](const auto& sink) { sink(content); });
            } else {
                write(content);
            }
        }
        MPI_Barrier(MPI_COMM_WORLD);
        return path_ / name;
    }

    [[nodiscard]] std::ptrdiff_t file_count() const {
        return std::distance(std::filesystem::directory_iterator(path_), {});
    }

private:
    std::optional<scratch_folder> own_;
    std::filesystem::path path_;
};

inline std::vector<std::string> with_endings(const std::string& name) {
#if defined(WEFT_WITH_ZLIB)
    return {name, name + ".gz"};
#else
    return {name};
#endif
}

template <class T>
std::string bytes_of_list(const std::vector<T>& elements) {
    return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}

inline std::string result_or_refusal(const std::function<std::string()>& read) {
    try {
        return "read " + read();
    } catch (const weft::format_error& refusal) {
        return refusal.what();
    }
}

template <class T, std::size_t Rank, class On>
std::string bits_of_array(const weft::array<T, Rank, On>& x) {
    std::string bits;
    for (const int64_t extent : x.shape()) bits += std::to_string(extent) + " ";
    return bits + bytes_of_list(to_host(x));
}

template <class T>
std::string bits_of_rows(const weft::csr<T, B>& whole, int64_t first, int64_t count) {
    const ints offsets = to_host(whole.offsets()), columns = to_host(whole.indices());
    const std::vector<T> values = to_host(whole.values());
    std::string bits = std::to_string(whole.cols());
    for (auto row = static_cast<std::size_t>(first); std::cmp_less(row, first + count); ++row) {
        bits += '\n';
        for (auto i = static_cast<std::size_t>(offsets[row]); std::cmp_less(i, offsets[row + 1]); ++i)
            bits += std::to_string(columns[i]) + ":" + bytes_of_list(std::vector{values[i]});
    }
    return bits;
}

/// Both readers must give the same bits as on one process, or the same error. Gives the sparse one's error.
template <class T = double>
std::string check_market_file(const std::filesystem::path& path) {
    int64_t first = 0, count = 0;
    const std::string sparse = result_or_refusal([&] {
        const auto A = weft::read_matrix_market<T, D>(path);
        first = first_local_row(A);
        count = local(A).rows();
        return std::to_string(A.rows()) + " " + std::to_string(A.nnz()) + " " +
               bits_of_rows<T>(local(A), 0, count);
    });
    CHECK(sparse == result_or_refusal([&] {
              const auto A = weft::read_matrix_market<T, B>(path);
              return std::to_string(A.rows()) + " " + std::to_string(A.nnz()) + " " +
                     bits_of_rows(A, first, count);
          }));
    CHECK(result_or_refusal([&] { return bits_of_array(weft::read_dense_matrix_market<T, D>(path)); }) ==
          result_or_refusal([&] { return bits_of_array(weft::read_dense_matrix_market<T, B>(path)); }));
    return sparse.starts_with("read ") ? "" : sparse;
}

/// `cause` is part of the error, or empty for a good file.
template <class T = double>
void check_market_text(const common_folder& folder, const std::string& content,
                       const std::string& cause = "") {
    for (const std::string& name : with_endings("A.mtx")) {
        INFO(name << '\n' << content.substr(0, 400));
        const std::string refusal = check_market_file<T>(folder.put(name, content));
        CHECK(refusal.empty() == cause.empty());
        CHECK_CONTAINS(refusal, cause);
    }
}

inline std::string market_start(const std::string& kind) { return "%%MatrixMarket matrix " + kind + "\n"; }

/// Entries in no order, with many repeats whose sum depends on it. `lower` keeps them below the diagonal.
inline std::string jumbled_entries(unsigned size, int count, bool lower, const std::string& imaginary = "") {
    std::mt19937 random(size);
    std::string lines =
        std::to_string(size) + " " + std::to_string(size) + " " + std::to_string(count) + "\n";
    for (int i = 0; i != count; ++i) {
        const auto row = 2 + random() % (size - 1), column = 1 + random() % (lower ? row - 1 : size);
        lines += std::to_string(row) + " " + std::to_string(column) + " " + std::to_string(random() % 1000);
        lines += "e-" + std::to_string(random() % 9) + imaginary + "\n";
    }
    return lines;
}

inline std::string npy_file_of(const std::string& type, bool is_fortran, const std::string& shape,
                               const std::string& data) {
    const std::string header = "{'descr': '" + type +
                               "', 'fortran_order': " + (is_fortran ? "True" : "False") +
                               ", 'shape': " + shape + "}\n";
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

/// Any byte order and type can take them for finite numbers.
inline std::string small_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    for (std::size_t i = 0; i != count; ++i) bytes[i] = static_cast<char>((i * i + i / 61) % 61);
    return bytes;
}

template <class T, std::size_t Rank>
void check_npy_bytes(const common_folder& folder, const std::string& content, const std::string& cause = "") {
    for (const std::string& name : with_endings("x.npy")) {
        INFO(name << ' ' << content.substr(0, 80));
        const std::filesystem::path path = folder.put(name, content);
        const std::string found =
            result_or_refusal([&] { return bits_of_array(weft::load_npy<T, Rank, D>(path)); });
        const bool is_as_on_one =
            found == result_or_refusal([&] { return bits_of_array(weft::load_npy<T, Rank, B>(path)); });
        CHECK(is_as_on_one);
        CHECK((cause.empty() ? found.starts_with("read ") : found.find(cause) != std::string::npos));
    }
}

using file_writer = std::function<void(const std::filesystem::path&)>;

inline void check_same_bytes(const common_folder& folder, const file_writer& together,
                             const file_writer& alone) {
    for (const std::string& name : with_endings("out")) {
        const scratch_folder own;
        alone(own / name);
        together(folder / name);
        const bool is_same = content_of(folder / name) == content_of(own / name);
        CHECK(is_same);
    }
}

template <class X, class Y>
void check_dense_writers(const common_folder& folder, const X& divided, const Y& whole) {
    check_same_bytes(
        folder, [&](const std::filesystem::path& path) { weft::save_npy(path, divided); },
        [&](const std::filesystem::path& path) { weft::save_npy(path, whole); });
    check_same_bytes(
        folder, [&](const std::filesystem::path& path) { weft::write_matrix_market(path, divided); },
        [&](const std::filesystem::path& path) { weft::write_matrix_market(path, whole); });
}

inline doubles sevenths(int64_t count) {
    doubles values(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i != values.size(); ++i) values[i] = static_cast<double>(i) / 7;
    return values;
}
