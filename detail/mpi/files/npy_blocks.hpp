#pragma once

#include <weft/detail/io/npy_elements.hpp>
#include <weft/detail/mpi/distribution.hpp>
#include <weft/detail/mpi/files/shared_file.hpp>
#include <weft/detail/mpi/routes.hpp>

#include <optional>

// From a .npy file to each process's rows. Processes convert parts of the file in their order, so the error
// of the first one that fails is the file's first.

namespace weft::detail::mpi {

template <class T>
class shared_npy_file {
public:
    shared_npy_file(const std::filesystem::path& path, const std::string& origin, std::size_t rank)
        : file_(path, origin), shape_(rank) {
        processes_.attempt([&] {
            if (!file_.is_open()) return;
            reader_.emplace(unpacked_if_gzip(file_.from_here(), origin).read, rank, origin);
            shape_ = reader_->shape();
            is_in_order_ = reader_->is_in_order();
            if (!file_.can_be_cut()) return;
            first_byte_ = file_.stream().tellg();
            if (byte_of(widen(reader_->count())) > file_.size())
                reader_->refuse_end(byte_count(file_.size() - first_byte_, 1));
        });
        shape_ = file_.require_same(shape_);
        is_in_order_ = file_.require_same({is_in_order_ ? 1 : 0, first_byte_}).front() != 0;
        count_ = npy_element_count(shape_, origin);
    }

    /// Every process gets a scalar.
    template <class B>
    leaf_node<T, 0> read_scalar() {
        element value{};
        processes_.on_all([&] {
            if (processes_.rank() == 0) reader().read_all(&value);
        });
        processes_.broadcast(&value, sizeof(value), 0);
        leaf_node<T, 0> result;
        processes_.on_all([&] { result = upload_leaf<B, T>(shape_of_rank<0>{}, std::span(&value, 1)); });
        return result;
    }

    template <class B, std::size_t Rank>
    divided_node<T, Rank> read_rows() {
        const row_range rows = own_block(even_division(shape_[0]));
        const row_range own{rows.first * row_length(), rows.last * row_length()};
        const bool is_read_in_place = file_.can_be_cut() && is_in_order_;
        // Until a stream has given its elements, its shape may not be believed.
        host_vector<T> arrived = is_read_in_place ? host_vector<T>() : own_elements();
        shape_of_rank<Rank> shape{};
        std::copy_n(shape_.begin(), Rank, shape.begin());
        const auto result = distribution<backend::distributed<B>>::template allocate<T>(shape);
        processes_.on_all([&] {
            const buffer& storage = *result.op.storage;
            const auto upload = [&](std::span<const element> piece, std::size_t first) {
                engine<B>::upload(storage, piece.data(), piece.size_bytes(),
                                  byte_count(widen(first) - own.first, sizeof(T)));
            };
            if (is_read_in_place) return read_share(own, upload);
            if (arrived.empty()) return;
            if (!is_in_order_)
                arrived = by_rows(std::move(arrived), with_extent<Rank - 1>(shape, rows.size()));
            upload(arrived, static_cast<std::size_t>(own.first));
        });
        return result;
    }

private:
    using element = host_element<T>;

    // NOLINTNEXTLINE(*-unchecked-optional-access): only a process that has the file open reads it
    npy_reader<T>& reader() { return *reader_; }

    [[nodiscard]] int64_t row_length() const { return count_ == 0 ? 0 : count_ / shape_[0]; }

    /// It stops at a size that no file has.
    int64_t byte_of(int64_t position) {
        return first_byte_ + smaller(position * widen(reader().stored_bytes()), int64_t{1} << 62);
    }

    /// Calls `use(elements, first)` for a part of a file that can be cut.
    template <class Use>
    void read_share(row_range share, const Use& use) {
        const auto move_to = [&](int64_t position) {
            reader().resume_at(static_cast<std::size_t>(position),
                               file_.bytes(byte_of(position), file_.size()));
        };
        move_to(share.first);
        reader().for_each_piece_before(static_cast<std::size_t>(share.last), npy_reader<T>::piece_length,
                                       use);
        if (processes_.rank() + 1 != processes_.size()) return;
        move_to(count_);
        reader().require_end();
    }

    /// Those of this process's rows, in the file's order.
    host_vector<T> own_elements() {
        const block_finder owner_of(even_division(shape_[0]));
        host_vector<T> own;
        host_vector<T> found;
        const auto send_to_owners = [&](int64_t first) {
            const int64_t run = is_in_order_ ? row_length() : 1;  // neighbours in the file that share a row
            routes([&, count = std::ssize(found)](const auto& send) {
                for (int64_t i = 0; i < count;) {
                    const int64_t line = (first + i) / run, row = line % shape_[0];
                    const std::size_t owner = owner_of(row);
                    const int64_t end = smaller(count, (line - row + owner_of.end_of(owner)) * run - first);
                    for (; i < end; ++i) send(static_cast<std::size_t>(i), owner);
                }
            }).deliver(found, own);
        };
        if (file_.can_be_cut()) {
            const row_range share = own_block(even_division(count_));
            processes_.on_all([&] {
                reserve_on_host(found, static_cast<std::size_t>(share.size()));
                read_share(share, [&](std::span<const element> piece, std::size_t /*first*/) {
                    found.insert(found.end(), piece.begin(), piece.end());
                });
            });
            send_to_owners(share.first);
            return own;
        }
        constexpr int64_t batch = npy_reader<T>::piece_length;
        for (int64_t first = 0; first == 0 || first < count_; first += batch) {
            processes_.on_all([&] {
                if (processes_.rank() != 0) return;
                found = zeros_on_host<element>(static_cast<std::size_t>(smaller(batch, count_ - first)));
                reader().read(found);
                if (first + batch >= count_) reader().require_end();
            });
            send_to_owners(first);
        }
        return own;
    }

    /// Some rows of a column-major array are a column-major array.
    static host_vector<T> by_rows(host_vector<T> by_columns, std::span<const int64_t> shape) {
        auto placed = zeros_on_host<element>(by_columns.size());
        place_by_rows<element>(by_columns, 0, shape, placed);
        return placed;
    }

    communicator& processes_ = communicator::shared();
    shared_file file_;
    std::optional<npy_reader<T>> reader_;
    std::vector<int64_t> shape_;
    bool is_in_order_ = true;
    int64_t first_byte_ = 0;
    int64_t count_ = 0;
};

}  // namespace weft::detail::mpi
