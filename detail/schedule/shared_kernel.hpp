#pragma once

#include <weft/detail/schedule/detour.hpp>

#include <array>
#include <optional>
#include <utility>

namespace weft::detail {

/// Statements that the plan puts in one kernel. They run in as few runs as their shapes and storage allow.
template <class Executor, statement... Statements>
class shared_kernel {
public:
    explicit shared_kernel(Executor& executor, const Statements&... statements)
        : executor_(executor), statements_{statements...} {}

    void run() {
        const std::array<std::optional<reason>, count> detours =
            hana::unpack(statements_, [](const auto&... each) {
                return std::array<std::optional<reason>, count>{reason_for_detour(each)...};
            });
        for (std::size_t first = 0, last = 1; first != count; first = last++) {
            std::optional<reason> cut;
            while (last != count) {
                cut = detours[first] ? detours[first] : detours[last] ? detours[last] : obstacle(first, last);
                if (cut) break;
                ++last;
            }
            at(first, [&](auto index) { run_from<index()>(last, detours[first]); });
            if (cut) executor_.separate(*cut);
        }
    }

private:
    static constexpr std::size_t count = sizeof...(Statements);
    using tuple = hana::basic_tuple<Statements...>;

    template <class Use>
    static void at(std::size_t position, const Use& use) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((position == I ? use(std::integral_constant<std::size_t, I>{}) : void()), ...);
        }(std::make_index_sequence<count>{});
    }

    /// What keeps statement `next` from joining those from `first` on.
    [[nodiscard]] std::optional<reason> obstacle(std::size_t first, std::size_t next) const {
        std::optional<reason> found;
        for (std::size_t i = first; i != next && !found; ++i) {
            at(i, [&](auto earlier) {
                at(next, [&](auto later) { found = between<decltype(earlier)::value, later()>(); });
            });
        }
        return found;
    }

    template <std::size_t Earlier, std::size_t Later>
    [[nodiscard]] std::optional<reason> between() const {
        if constexpr (Earlier < Later) {
            const auto& earlier = hana::at_c<Earlier>(statements_);
            const auto& later = hana::at_c<Later>(statements_);
            if (earlier.shape != later.shape) return reason::other_shape;
            if (depends_across_positions(earlier, later)) return reason::dependence;
        }
        return std::nullopt;
    }

    template <std::size_t First>
    void run_from(std::size_t last, std::optional<reason> detoured) {
        using original = std::remove_cvref_t<decltype(hana::at_c<First>(statements_))>;
        run_safely(executor_, hana::at_c<First>(statements_), detoured,
                   [&]<class Statement>(const Statement& work) {
                       if constexpr (std::same_as<Statement, original>) {
                           tuple statements = statements_;
                           hana::at_c<First>(statements) = work;
                           launch(statements, {First, last}, work.shape);
                       } else {
                           run_kernel(executor_, work);
                       }
                   });
    }

    /// A run without the product's statement needs another skeleton, so that statement leaves its kernel.
    template <std::size_t Rank>
    void launch(tuple& statements, const sequence& range, const shape_of_rank<Rank>& domain) {
        bool multiplies = false;
        std::size_t number = 0;
        const auto prepare = [&]<class Statement>(Statement& work) {
            const bool runs = range.runs(number++);
            multiplies |= runs && has_product<Statement>;
            visit<node_kind::reduce>(work, [&](auto& total) { total.op.wanted = runs; });
        };
        hana::unpack(statements, [&](auto&... each) {
            (prepare(each), ...);
            if (multiplies) return run_kernel(executor_, make_node<nothing>(range, domain, each...));
            run_kernel(executor_, make_node<nothing>(range, domain, unless_product(each)...));
        });
    }

    template <class Statement>
    static auto unless_product(const Statement& work) {
        if constexpr (has_product<Statement>) {
            return make_node<nothing>(together{}, work.shape);
        } else {
            return work;
        }
    }

    Executor& executor_;
    tuple statements_;
};

}  // namespace weft::detail
