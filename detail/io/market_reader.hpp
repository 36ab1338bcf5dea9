#pragma once

#include <weft/detail/io/gzip_files.hpp>
#include <weft/detail/io/market_body.hpp>

#include <unordered_map>

// From either kind of Matrix Market file to either kind of matrix.

namespace weft::detail {

/// The rows of a file's matrix that are being built: all of them, or one process's.
struct market_rows {
    int64_t first = 0;
    int64_t count = 0;
};

/// From an array file's values that lie in these rows, or whose mirror images do, to the rows in row-major
/// order.
template <class T>
host_vector<T> unfold_market_array(const host_vector<T>& listed, const market_header& header,
                                   market_rows rows, std::string_view origin) {
    auto elements = zeros_on_host<host_element<T>>(static_cast<std::size_t>(rows.count * header.cols));
    const auto at = [&](int64_t row, int64_t column) -> auto& {
        return elements[static_cast<std::size_t>((row - rows.first) * header.cols + column)];
    };
    const int64_t last = rows.first + rows.count;
    auto next = listed.begin();
    for (int64_t column = 0; next != listed.end(); ++column) {
        const bool is_mirrored =
            header.symmetry != market_symmetry::general && rows.first <= column && column < last;
        if (is_mirrored && header.symmetry == market_symmetry::hermitian) {
            if (const auto fault = fault_on_diagonal(*next, header.symmetry); !fault.empty())
                refuse_file(origin, "at (", column + 1, ", ", column + 1, "): ", fault);
        }
        const int64_t end = is_mirrored ? header.rows : last;
        for (int64_t row = larger(header.first_listed_row(column), rows.first); row < end; ++row, ++next) {
            if (is_mirrored) at(column, row) = mirrored(*next, header.symmetry);
            if (row < last) at(row, column) = *next;
        }
    }
    return elements;
}

/// From a coordinate file's entries in these rows to the rows in row-major order.
template <class T>
host_vector<T> spread_market_entries(const host_entries<T, int64_t>& entries, const market_header& header,
                                     market_rows rows) {
    auto elements = zeros_on_host<host_element<T>>(static_cast<std::size_t>(rows.count * header.cols));
    // Repeats are added in more digits, so that a long sum does not stall.
    std::unordered_map<std::size_t, std::conditional_t<is_complex<T>, std::complex<long double>, long double>>
        sums;
    for (std::size_t i = 0; i < entries.values.size(); ++i) {
        const auto place =
            static_cast<std::size_t>((entries.row_ids[i] - rows.first) * header.cols + entries.columns[i]);
        if (auto& element = elements[place]; element == host_element<T>{}) {
            element = entries.values[i];  // adding to 0 would lose the sign of -0
        } else if constexpr (std::is_integral_v<T>) {
            element = static_cast<T>(element + entries.values[i]);
        } else {
            sums.try_emplace(place, element).first->second += entries.values[i];
        }
    }
    for (const auto& [place, sum] : sums) elements[place] = rounded_sum<T>(sum);
    return elements;
}

template <class T>
host_vector<T> dense_market_rows(const host_entries<T, int64_t>& entries, const market_header& header,
                                 market_rows rows, std::string_view origin) {
    return header.is_array ? unfold_market_array<T>(entries.values, header, rows, origin)
                           : spread_market_entries(entries, header, rows);
}

template <class B, class T, class Index>
csr<T, B, Index> sparse_market_rows(host_entries<T, Index> entries, const market_header& header,
                                    market_rows rows, std::string_view origin) {
    if (header.is_array) {
        entries.values = unfold_market_array<T>(entries.values, header, rows, origin);
        reserve_on_host(entries.row_ids, entries.values.size());
        reserve_on_host(entries.columns, entries.values.size());
        for (int64_t i = 0; i < std::ssize(entries.values); ++i) {
            entries.row_ids.push_back(static_cast<Index>(i / header.cols));
            entries.columns.push_back(static_cast<Index>(i % header.cols));
        }
    } else if (rows.first != 0) {
        for (Index& row : entries.row_ids) row -= static_cast<Index>(rows.first);
    }
    return assemble_entries<B>(origin, rows.count, header.cols, std::move(entries));
}

class market_file {
public:
    market_file(std::istream& stream, const std::string& origin, declared_size rule)
        : origin_(origin),
          batches_(unpacked_if_gzip(source_from(stream, origin), origin).read),
          in_(batches_, origin_),
          header_(read_market_header(in_)),
          limit_{in_.place(), rule, header_.entries} {}

    // `in_` points at its neighbours.
    market_file(const market_file&) = delete;
    market_file(market_file&&) = delete;
    market_file& operator=(const market_file&) = delete;
    market_file& operator=(market_file&&) = delete;
    ~market_file() = default;

    [[nodiscard]] const market_header& header() const { return header_; }

    /// It starts after the size line.
    line_reader& body() { return in_; }

    template <class T, class Index>
    void require_sparse() const {
        require_readable_as<T>(header_);
        require_file_fits<Index>(in_.place(), std::max({header_.rows, header_.cols, header_.entries}));
        limit_.require_rows<Index>(header_.rows);
    }

    template <class T>
    void require_dense() const {
        require_readable_as<T>(header_);
        limit_.require_elements<T>(header_.rows, header_.cols);
        require_countable_elements(in_, header_);
    }

    template <class T, class B, class Index>
    csr<T, B, Index> read_sparse() {
        require_sparse<T, Index>();
        return sparse_market_rows<B>(read_entries<T, Index>(), header_, {0, header_.rows}, origin_);
    }

    template <class T, class B>
    matrix<T, B> read_dense() {
        require_dense<T>();
        const auto elements =
            dense_market_rows(read_entries<T, int64_t>(), header_, {0, header_.rows}, origin_);
        return {access{}, upload_leaf<B, T>(shape_of_rank<2>{header_.rows, header_.cols}, elements)};
    }

private:
    template <class T, class Index>
    host_entries<T, Index> read_entries() {
        host_entries<T, Index> entries;
        const int64_t listed = read_market_lines(in_, header_, 0, entries);
        require_all_listed(in_, header_, listed);
        if (header_.is_array) return entries;
        if (header_.symmetry != market_symmetry::general) count_pairs_once(entries, origin_);
        sum_large_repeats(entries, origin_, 1);
        return entries;
    }

    [[maybe_unused]] keeping_subnormals scope_;
    std::string origin_;
    line_batches batches_;
    line_reader in_;
    market_header header_;
    size_limit limit_;
};

template <class T, class B, class Index>
csr<T, B, Index> read_sparse_market(std::istream& stream, const std::string& origin, declared_size rule) {
    return guarding_host_memory(origin,
                                [&] { return market_file(stream, origin, rule).read_sparse<T, B, Index>(); });
}

template <class T, class B>
matrix<T, B> read_dense_market(std::istream& stream, const std::string& origin, declared_size rule) {
    return guarding_host_memory(origin, [&] { return market_file(stream, origin, rule).read_dense<T, B>(); });
}

}  // namespace weft::detail
