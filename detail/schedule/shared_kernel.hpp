#pragma once

#include <weft/detail/graph/bound.hpp>
#include <weft/detail/schedule/detour.hpp>

#include <array>
#include <optional>
#include <utility>

namespace weft::detail {

/// What keeps a statement from joining the kernel of those before it.
inline std::optional<reason> obstacle(std::span<const kernel* const> earlier, const kernel& next) {
    for (const kernel* each : earlier) {
        if (!std::equal(each->domain.begin(), each->domain.end(), next.domain.begin()))
            return reason::other_shape;
        if (depends_across_positions(*each, next)) return reason::dependence;
    }
    return std::nullopt;
}

/// Statements that the plan puts in one kernel. They run in as few runs as their shapes and storage allow.
template <class Executor, statement... Statements>
class shared_kernel {
public:
    explicit shared_kernel(Executor& executor, const Statements&... statements)
        : executor_(executor), statements_{statements...} {}

    /// `may_fail_from(end)` is that of `later_stages`, for these statements.
    template <class Outlook>
    void run(const Outlook& may_fail_from) {
        hana::unpack(statements_, [&](const Statements&... each) {
            run_records(may_fail_from, bound_kernel<Statements>(each)...);
        });
    }

private:
    static constexpr std::size_t count = sizeof...(Statements);
    using tuple = hana::basic_tuple<Statements...>;

    template <class Outlook>
    void run_records(const Outlook& may_fail_from, const bound_kernel<Statements>&... each) {
        const std::array<const kernel*, count> records{&each...};
        const std::array<std::optional<reason>, count> detours{reason_for_detour(each)...};
        for (std::size_t first = 0, last = 1; first != count; first = last++) {
            std::optional<reason> cut;
            while (last != count) {
                cut = detours[first]  ? detours[first]
                      : detours[last] ? detours[last]
                                      : obstacle({records.data() + first, last - first}, *records[last]);
                if (cut) break;
                ++last;
            }
            run_in_steps(first, last, detours[first], may_fail_from);
            if (cut) executor_.separate(*cut);
        }
    }

    template <class Use>
    static void at(std::size_t position, const Use& use) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((position == I ? use(std::integral_constant<std::size_t, I>{}) : void()), ...);
        }(std::make_index_sequence<count>{});
    }

    /// A statement's indices can be checked, or a scatter's elements saved, only when those before it are
    /// done. Some scatters have launches of their own. So one kernel may take several steps.
    template <class Outlook>
    void run_in_steps(std::size_t first, std::size_t last, std::optional<reason> detoured,
                      [[maybe_unused]] const Outlook& may_fail_from) {
        for (std::size_t end = last; first != last; first = end) {
            if constexpr (protects<Executor>) {
                constexpr std::array checks{has_check<Statements>...};
                constexpr std::array scatters{has_scatter<Statements>...};
                constexpr std::array alone{scatters_in_steps<Statements>...};
                const auto ends_before = [&](std::size_t next) {
                    return checks[next] || alone[next] || alone[next - 1] ||
                           (scatters[next] && (executor_.patterns_follow || may_fail_from(next)));
                };
                for (end = first + 1; end != last && !ends_before(end);) ++end;
                const bool may_fail_later = may_fail_from(end);
                for (std::size_t i = first; i != end; ++i)
                    at(i, [&](auto index) {
                        executor_.protect(hana::at_c<index()>(statements_), may_fail_later);
                    });
            }
            at(first, [&](auto index) { run_from<index()>(end, detoured); });
            if constexpr (protects<Executor>) {
                if (end != last) executor_.resume();
            }
        }
    }

    template <class Statement>
    static constexpr bool runs_alone = scatters_in_steps<Statement> && protects<Executor>;

    template <std::size_t First>
    void run_from(std::size_t last, std::optional<reason> detoured) {
        using original = std::remove_cvref_t<decltype(hana::at_c<First>(statements_))>;
        run_safely(executor_, hana::at_c<First>(statements_), detoured,
                   [&]<class Statement>(const Statement& work) {
                       if constexpr (std::same_as<Statement, original> && !runs_alone<Statement>) {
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
            if (multiplies)
                return run_kernel(executor_, make_node<nothing>(range, domain, kept<true>(each)...));
            run_kernel(executor_, make_node<nothing>(range, domain, kept<false>(each)...));
        });
    }

    template <bool Multiplies, class Statement>
    static auto kept(const Statement& work) {
        if constexpr ((has_product<Statement> && !Multiplies) || runs_alone<Statement>) {
            return make_node<nothing>(together{}, work.shape);
        } else {
            return work;
        }
    }

    Executor& executor_;
    tuple statements_;
};

}  // namespace weft::detail
