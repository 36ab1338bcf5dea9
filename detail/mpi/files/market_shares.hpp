#pragma once

#include <weft/detail/io/market_reader.hpp>
#include <weft/detail/mpi/files/shared_file.hpp>
#include <weft/detail/mpi/routes.hpp>

#include <exception>
#include <optional>

// The lines of a Matrix Market file, parsed in rounds. In each, the processes take the next lines in their
// order. A plain file is one round, and a stream is one for each batch.

namespace weft::detail::mpi {

class market_shares {
public:
    /// `require` throws if the header does not suit the caller.
    market_shares(const std::filesystem::path& path, const std::string& origin, declared_size rule,
                  function_ref<void(const market_file&)> require)
        : file_(path, origin) {
        processes_.attempt([&] {
            if (!file_.is_open()) return;
            market_file& start = start_.emplace(file_.stream(), origin, rule);
            require(start);
            header_ = start.header();
            lines_ = start.body().line_number();
            first_byte_ = start.body().next_byte();
        });
        const std::vector<int64_t> same =
            file_.require_same({header_.is_array ? 1 : 0, static_cast<int64_t>(header_.field),
                                static_cast<int64_t>(header_.symmetry), header_.rows, header_.cols,
                                header_.entries, lines_, first_byte_});
        header_ = {{},
                   same[0] != 0,
                   static_cast<market_field>(same[1]),
                   static_cast<market_symmetry>(same[2]),
                   same[3],
                   same[4],
                   same[5]};
        lines_ = same[6];
    }

    [[nodiscard]] const market_header& header() const { return header_; }

    /// In each round, calls `use(before)` with this process's entries in `found`. The file lists `before`
    /// entries ahead of them.
    template <class T, class Index>
    void read(host_entries<T, Index>& found, function_ref<void(int64_t)> use) {
        const auto parse = [&](line_reader& in, int64_t listed) {
            found = {};
            return read_market_lines(in, header_, listed, found);
        };
        read_rounds(parse, use);
    }

private:
    using parser = function_ref<int64_t(line_reader&, int64_t listed)>;

    // NOLINTNEXTLINE(*-unchecked-optional-access): the first process always has the file open
    line_reader& body_on_first() { return start_->body(); }

    void read_rounds(parser parse, function_ref<void(int64_t)> use) {
        if (file_.can_be_cut()) {
            const row_range share = own_share();
            use(read_round([&] { return file_.bytes(share.first, share.last); }, parse));
        } else {
            for (std::vector<char> share; deal_batch(share);) {
                use(read_round([&] { return source_from({share.data(), share.size()}); }, parse));
            }
        }
        processes_.on_all([&] {
            if (processes_.rank() == 0) require_all_listed(body_on_first(), header_, listed_);
        });
    }

    /// The bytes of the lines that start in this process's even part of the body.
    row_range own_share() {
        const row_range even = own_block(even_division(file_.size() - first_byte_));
        int64_t start = file_.size();
        processes_.on_all([&] {
            int64_t at = first_byte_ + even.first - 1;
            const byte_source source = file_.bytes(at, at + even.size());
            constexpr std::size_t step = 4096;
            for (std::string seen; !(seen = take_bytes(source, step)).empty(); at += std::ssize(seen)) {
                if (const std::size_t end = seen.find('\n'); end != std::string::npos) {
                    start = at + widen(end) + 1;
                    return;
                }
            }
        });
        std::vector<int64_t> starts = processes_.from_each(start);
        starts.push_back(file_.size());
        return {start,
                larger(start, *std::min_element(starts.begin() + processes_.rank() + 1, starts.end()))};
    }

    /// The first process reads a batch of lines, and each gets a part. False at the end.
    bool deal_batch(std::vector<char>& share) {
        std::vector<int64_t> sent(static_cast<std::size_t>(processes_.size()));
        processes_.attempt([&] {
            if (processes_.rank() != 0) return;
            const std::string_view batch = body_on_first().take_lines();
            reserve_on_host(share, batch.size());
            share.assign(batch.begin(), batch.end());
            const auto parts = cut_into_blocks(batch, batch.size() / sent.size());
            std::transform(parts.begin(), parts.end(), sent.begin(),
                           [](std::string_view part) { return std::ssize(part); });
        });
        if (processes_.greatest(sent.front()) == 0) return false;
        share = swap_runs(share, runs_of(sent));
        return true;
    }

    /// Gives the number of entries that the file lists before this process's.
    int64_t read_round(function_ref<byte_source()> open_share, parser parse) {
        struct tally {
            int64_t lines = 0;
            int64_t listed = 0;

            tally operator+(tally more) const { return {lines + more.lines, listed + more.listed}; }
        };
        const auto read_after = [&](tally before) {
            line_batches batches(open_share());
            line_reader in(batches, file_.origin);
            in.count_lines(before.lines);
            const int64_t listed = parse(in, before.listed);
            return tally{in.line_number() - before.lines, listed - before.listed};
        };
        const tally start{lines_, listed_};
        tally own;
        std::exception_ptr fault;
        processes_.on_all([&] {
            try {
                own = read_after(start);
            } catch (const format_error&) {  // its line is not known yet
                fault = std::current_exception();
            }
        });
        const std::vector<tally> each = processes_.from_each(own);
        const tally before = std::accumulate(each.begin(), each.begin() + processes_.rank(), start);
        processes_.on_all([&] {
            // Read again in its place, the first bad share throws the file's first error, with the right
            // line.
            if (fault || own.listed > header_.entries - before.listed) read_after(before);
            if (fault) std::rethrow_exception(fault);
        });
        const tally after = std::accumulate(each.begin(), each.end(), start);
        if (processes_.rank() == 0) body_on_first().count_lines(after.lines - lines_);
        lines_ = after.lines;
        listed_ = after.listed;
        return before.listed;
    }

    static byte_source source_from(std::string_view bytes) {
        return [bytes](std::span<char> room) mutable {
            const std::size_t count = bytes.copy(room.data(), room.size());
            bytes.remove_prefix(count);
            return count;
        };
    }

    [[maybe_unused]] keeping_subnormals scope_;
    communicator& processes_ = communicator::shared();
    shared_file file_;
    std::optional<market_file> start_;
    market_header header_;
    int64_t first_byte_ = 0;  ///< of the body
    int64_t lines_ = 0;
    int64_t listed_ = 0;
};

}  // namespace weft::detail::mpi
