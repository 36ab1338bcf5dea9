#pragma once

#include <weft/detail/frontend/trace.hpp>
#include <weft/ops/cast.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/logic.hpp>
#include <weft/ops/parts.hpp>

#include <bit>
#include <cstdint>
#include <limits>

// A user's function as what a reduction or a product adds with. Kernels start their totals from a constant,
// and the user's identity is a run-time value. So it comes in last, and the totals start from the operation's
// own identity if it is a built-in one, or else from a mark that stands for no terms.

namespace weft::detail {

/// Totals that are plain elements.
template <class T>
struct unmarked {
    using type = T;

    template <class E>
    static constexpr auto from_element(const E& element) {
        return weft::cast<T>(element);
    }

    template <class E>
    static constexpr auto to_element(const E& total) {
        return total;
    }
};

/// A quiet NaN whose payload no arithmetic makes.
template <class R>
inline constexpr auto nan_mark =
    static_cast<word_for<R>>(sizeof(R) == sizeof(float) ? 0x7fd7'3a95 : 0x7ffd'73a9'5c6e'1b47);

/// Totals that have room for the mark. Reals have it among their NaNs, and integers in a wider type. The
/// widest travel as the bits of a complex number's real part.
template <class T>
struct marked {
    static constexpr bool is_widest_integer = std::integral<T> && sizeof(T) == sizeof(int64_t);
    using wider = std::conditional_t<(sizeof(T) < sizeof(std::int32_t)), std::int32_t, int64_t>;
    using type = std::conditional_t<is_widest_integer, std::complex<double>,
                                    std::conditional_t<std::integral<T>, wider, T>>;
    using part = real_part<type>;

    static constexpr in_kernel<type> mark() {
        if constexpr (std::integral<type>) {
            return std::numeric_limits<type>::lowest();
        } else if constexpr (is_complex<type>) {
            return {0, std::bit_cast<part>(nan_mark<part>)};
        } else {
            return std::bit_cast<part>(nan_mark<part>);
        }
    }

    template <class E>
    static constexpr auto is_mark(const E& total) {
        if constexpr (std::integral<type>) {
            return total == mark();
        } else if constexpr (is_complex<type>) {
            return marked<part>::is_mark(weft::imag(total));
        } else {
            return detail::elementwise<reinterpret_as<word_for<part>>>(total) == nan_mark<part>;
        }
    }

    template <class E>
    static constexpr auto from_element(const E& element) {
        if constexpr (is_widest_integer) {
            return weft::cast<type>(detail::elementwise<reinterpret_as<part>>(weft::cast<T>(element)));
        } else {
            return weft::cast<type>(weft::cast<T>(element));
        }
    }

    template <class E>
    static constexpr auto to_element(const E& total) {
        if constexpr (is_widest_integer) {
            return detail::elementwise<reinterpret_as<T>>(weft::real(total));
        } else {
            return weft::cast<T>(total);
        }
    }
};

/// Drops a NaN's payload, which might be the mark's.
struct plain_nan_operation {
    static constexpr std::string_view name = "plain_nan";
    static constexpr int cost = 1;
    WEFT_FORM(reals, return a != a ? copysign((R)NAN, a) : a;)
    WEFT_FORM(complexes, return complex_of(a.x, a.y != a.y ? copysign((R)NAN, a.y) : a.y);)
};

/// Totals of at least one term, which must not be taken for the mark.
template <class Totals>
struct with_terms : Totals {};

template <class T>
    requires(!std::integral<T>)
struct with_terms<marked<T>> {
    template <class E>
    static constexpr auto from_element(const E& element) {
        return detail::elementwise<plain_nan_operation>(weft::cast<T>(element));
    }
};

/// The operation F, for totals that hold elements.
template <class F, class Totals>
struct on_totals {
    template <class X, class Y>
    constexpr auto operator()(const X& a, const Y& b) const {
        return with_terms<Totals>::from_element(
            detail::elementwise<F>(Totals::to_element(a), Totals::to_element(b)));
    }
};

template <class F, class Totals>
struct unless_marked {
    template <class X, class Y>
    constexpr auto operator()(const X& a, const Y& b) const {
        return weft::where(Totals::is_mark(a), b,
                           weft::where(Totals::is_mark(b), a, on_totals<F, Totals>{}(a, b)));
    }
};

template <class Steps, class Totals>
struct starting_from_mark : composed<Steps> {
    template <class T>
    static constexpr T identity = Totals::mark();
};

/// How totals of T's are combined by the operation F.
template <class F, class T, bool UsesOwnIdentity>
struct monoid {
    using totals = marked<T>;
    using combine = starting_from_mark<steps_of<unless_marked<F, totals>, typename totals::type>, totals>;

    /// The result of a total.
    template <class X, class Y>
    constexpr auto operator()(const X& total, const Y& identity) const {
        return weft::where(totals::is_mark(total), identity,
                           detail::elementwise<F>(identity, totals::to_element(total)));
    }
};

template <class F, class T>
struct monoid<F, T, true> {
    using totals = unmarked<T>;
    using combine = F;

    template <class X, class Y>
    constexpr auto operator()(const X& total, const Y& identity) const {
        return detail::elementwise<F>(identity, total);
    }
};

template <class F, class T>
concept has_identity = requires { F::template identity<in_kernel<T>>; };

/// The results of some totals, as an elementwise step.
template <class Monoid, class E, class T>
auto with_identity(const E& totals, T identity) {
    return detail::elementwise_as_given<composed<steps_of<Monoid, T, value_of<E>, T>>>(totals, identity);
}

/// A reduction's `Finish` gets one word, which can hold the identity in place of the count.
template <class T>
concept fits_a_word = sizeof(T) <= sizeof(int64_t);

template <fits_a_word T>
int64_t as_word(T identity) {
    if constexpr (is_complex<T>) {
        return reinterpret_as<int64_t>::apply(to_kernel(identity));
    } else {
        return static_cast<int64_t>(bits_of(identity));
    }
}

template <class Monoid, class T>
struct with_identity_in_word {
    template <class X, class Y>
    constexpr auto operator()(const X& total, const Y& word) const {
        if constexpr (std::integral<T>) {
            return Monoid{}(total, weft::cast<T>(word));
        } else {
            return Monoid{}(total, detail::elementwise<reinterpret_as<T>>(weft::cast<word_for<T>>(word)));
        }
    }
};

template <class Steps>
struct identity_finish : composed<Steps> {
    static constexpr std::string_view name = "identity";
    static int64_t count_of(int64_t /*terms*/, int64_t word) { return word; }
};

template <class Monoid, class T>
using finish_with_identity =
    identity_finish<steps_of<with_identity_in_word<Monoid, T>, T, typename Monoid::totals::type, int64_t>>;

}  // namespace weft::detail
