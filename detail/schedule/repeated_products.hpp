#pragma once

#include <weft/detail/passes/plan.hpp>
#include <weft/detail/runtime/repeated_stages.hpp>
#include <weft/detail/schedule/shared_kernel.hpp>
#include <weft/detail/schedule/stage_alone.hpp>

#include <array>
#include <utility>

// A sparse product that a statement uses twice is fused into two of its kernels. The first then stores it as
// it goes, and the other reads that.

namespace weft::detail {

template <class First, class Second>
concept share_product_type =
    has_product<First> && has_product<Second> && std::same_as<product_of<First>, product_of<Second>>;

template <class Plan>
class repeated_products;

template <class... Stages>
class repeated_products<hana::basic_tuple<Stages...>> {
    using plan_type = hana::basic_tuple<Stages...>;
    using counts = plan_counts<plan_type>;
    static constexpr std::size_t count = sizeof...(Stages);

    template <class Stage>
    static constexpr std::array<bool, count> twins_of{
        share_product_type<typename Stage::statement_type, typename Stages::statement_type>...};

    /// Whether the types allow it. Each must have its kernel to itself, in one statement.
    static constexpr bool may_repeat(std::size_t earlier, std::size_t later) {
        constexpr std::array<std::array<bool, count>, count> twins{twins_of<Stages>...};
        bool found = earlier < later && twins[earlier][later];
        for (std::size_t each = earlier; found && each != later; ++each) found = !counts::facts[each].last;
        int alone = 0;
        for (std::size_t kernel = 0; kernel != counts::groups.count; ++kernel) {
            const std::size_t first = counts::groups.starts[kernel];
            if (counts::groups.starts[kernel + 1] == first + 1 && (first == earlier || first == later))
                ++alone;
        }
        return found && alone == 2;
    }

    template <std::size_t... I>
    static constexpr bool may_be_read(std::size_t own, std::index_sequence<I...> /*stages*/) {
        return (may_repeat(own, I) || ...);
    }

    template <std::size_t... I>
    static constexpr bool may_read(std::size_t own, std::index_sequence<I...> /*stages*/) {
        return (may_repeat(I, own) || ...);
    }

    static constexpr std::make_index_sequence<count> stages{};

public:
    /// `repeats` says which stages need not run.
    template <class Executor>
    repeated_products(Executor& executor, const plan_type& plan, const bool* repeats) : plan_(plan) {
        [&]<std::size_t... Later>(std::index_sequence<Later...> earlier) {
            ((repeats[Later] ? void() : find_source<Later>(executor, repeats, earlier)), ...);
        }(stages);
    }

    /// False if the stage is to run as planned.
    template <std::size_t Own, destination_kind Into, class Executor>
    bool ran([[maybe_unused]] Executor& executor, [[maybe_unused]] bool may_fail_later) const {
        [[maybe_unused]] const auto& work = hana::at_c<Own>(plan_).work;
        if constexpr (may_read(Own, stages)) {
            if (read_[Own] != nullptr) {
                detail::run_alone<Into>(executor, replace_product(work, in(*read_[Own], work)),
                                        may_fail_later);
                return true;
            }
        }
        if constexpr (may_be_read(Own, stages) && !is_bare<Own>) {
            if (stored_[Own] != nullptr) {
                const auto kept = in(*stored_[Own], work);
                shared_kernel(executor,
                              detail::make_write(write<>{reason::reused_product}, product_in(work), kept),
                              replace_product(work, kept))
                    .run([](std::size_t /*end*/) { return false; });
                return true;
            }
        }
        return false;
    }

private:
    template <std::size_t I>
    using statement_at =
        typename std::remove_cvref_t<decltype(hana::at_c<I>(std::declval<plan_type>()))>::statement_type;

    /// Of a stage that fills a temporary: whether that is the product itself.
    template <std::size_t I>
    static constexpr bool is_bare = node_of<child_type<0, statement_at<I>>, node_kind::product>;

    template <class Statement>
    static auto in(const buffer& storage, const Statement& work) {
        return make_load<typename product_of<Statement>::value_type>(storage, product_in(work).shape);
    }

    template <std::size_t Later, class Executor, std::size_t... Earlier>
    void find_source([[maybe_unused]] Executor& executor, [[maybe_unused]] const bool* repeats,
                     std::index_sequence<Earlier...> /*stages*/) {
        if constexpr (may_read(Later, stages))
            (void)((!repeats[Earlier] && takes_from<Earlier, Later>(executor)) || ...);
    }

    template <std::size_t Earlier, std::size_t Later, class Executor>
    bool takes_from([[maybe_unused]] Executor& executor) {
        if constexpr (may_repeat(Earlier, Later)) {
            using product = product_of<statement_at<Earlier>>;
            const auto& source = hana::at_c<Earlier>(plan_);
            if (!have_one_product(bound_kernel<statement_at<Earlier>>(source.work),
                                  bound_kernel<statement_at<Later>>(hana::at_c<Later>(plan_).work),
                                  slots_in<product>))
                return false;
            if (!is_bare<Earlier> && stored_[Earlier] == nullptr)
                allocate_in<typename product::value_type>(room_[Earlier], executor,
                                                          product_in(source.work).shape);
            read_[Later] = stored_[Earlier] = is_bare<Earlier> ? source.temporary : &room_[Earlier];
            return true;
        } else {
            return false;
        }
    }

    const plan_type& plan_;
    std::array<buffer, count> room_;
    std::array<const buffer*, count> stored_{};  ///< where each stage leaves its product for later ones
    std::array<const buffer*, count> read_{};
};

/// Stands in for that in a plan with fewer than two products.
struct no_repeated_products {
    no_repeated_products(const auto& /*executor*/, const auto& /*plan*/, const bool* /*repeats*/) {}

    template <std::size_t Own, destination_kind Into>
    static bool ran(const auto& /*executor*/, bool /*may_fail_later*/) {
        return false;
    }
};

template <class Plan>
inline constexpr int products_in = 0;

template <class... Stages>
inline constexpr int products_in<hana::basic_tuple<Stages...>> =
    (int{has_product<typename Stages::statement_type>} + ...);

template <class Plan>
using repeated_products_of =
    std::conditional_t<(products_in<Plan> > 1), repeated_products<Plan>, no_repeated_products>;

}  // namespace weft::detail
