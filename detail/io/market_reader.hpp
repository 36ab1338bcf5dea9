#pragma once

#include <weft/detail/io/gzip_files.hpp>
#include <weft/detail/io/market_body.hpp>

#include <unordered_map>

// From either kind of Matrix Market file to either kind of matrix.

namespace weft::detail {

/// An array file's values, as all of the matrix in row-major order.
template <class T>
host_vector<T> unfold_market_array(const host_vector<T>& listed, const market_header& header,
                                   std::string_view origin) {
    auto elements = zeros_on_host<host_element<T>>(static_cast<std::size_t>(header.rows * header.cols));
    const auto at = [&](int64_t row, int64_t column) -> auto& {
        return elements[static_cast<std::size_t>(row * header.cols + column)];
    };
    const bool has_symmetry = header.symmetry != market_symmetry::general;
    const int64_t below_diagonal = header.symmetry == market_symmetry::skew_symmetric ? 1 : 0;
    auto next = listed.begin();
    for (int64_t column = 0; next != listed.end(); ++column) {
        if (header.symmetry == market_symmetry::hermitian) {
            if (const auto fault = fault_on_diagonal(*next, header.symmetry); !fault.empty())
                refuse_file(origin, "at (", column + 1, ", ", column + 1, "): ", fault);
        }
        for (int64_t row = has_symmetry ? column + below_diagonal : 0; row < header.rows; ++row, ++next) {
            if (has_symmetry) at(column, row) = mirrored(*next, header.symmetry);
            at(row, column) = *next;
        }
    }
    return elements;
}

/// A coordinate file's entries, as all of the matrix in row-major order.
template <class T>
host_vector<T> spread_market_entries(const host_entries<T, int64_t>& entries, const market_header& header) {
    auto elements = zeros_on_host<host_element<T>>(static_cast<std::size_t>(header.rows * header.cols));
    // Repeats are added in more digits, so that a long sum does not stall.
    std::unordered_map<std::size_t, std::conditional_t<is_complex<T>, std::complex<long double>, long double>>
        sums;
    for (std::size_t i = 0; i < entries.values.size(); ++i) {
        const auto place = static_cast<std::size_t>(entries.row_ids[i] * header.cols + entries.columns[i]);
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

    template <class T, class B, class Index>
    csr<T, B, Index> read_sparse() {
        require_readable_as<T>(header_);
        require_file_fits<Index>(in_.place(), std::max({header_.rows, header_.cols, header_.entries}));
        limit_.require_rows<Index>(header_.rows);
        host_entries<T, Index> entries = read_entries<T, Index>();
        if (header_.is_array) {
            entries.values = unfold_market_array<T>(entries.values, header_, origin_);
            reserve_on_host(entries.row_ids, entries.values.size());
            reserve_on_host(entries.columns, entries.values.size());
            for (int64_t i = 0; i < std::ssize(entries.values); ++i) {
                entries.row_ids.push_back(static_cast<Index>(i / header_.cols));
                entries.columns.push_back(static_cast<Index>(i % header_.cols));
            }
        }
        return assemble_entries<B>(origin_, header_.rows, header_.cols, std::move(entries));
    }

    template <class T, class B>
    matrix<T, B> read_dense() {
        require_readable_as<T>(header_);
        limit_.require_elements<T>(header_.rows, header_.cols);
        require_countable_elements(in_, header_);
        const auto entries = read_entries<T, int64_t>();
        const auto elements = header_.is_array ? unfold_market_array<T>(entries.values, header_, origin_)
                                               : spread_market_entries(entries, header_);
        return {access{}, upload_leaf<B, T>(shape_of_rank<2>{header_.rows, header_.cols}, elements)};
    }

private:
    template <class T, class Index>
    host_entries<T, Index> read_entries() {
        host_entries<T, Index> entries = read_market_body<T, Index>(in_, header_);
        if (header_.is_array) return entries;
        if (header_.symmetry != market_symmetry::general)
            mirrored_entries(entries, origin_).count_pairs_once();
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
