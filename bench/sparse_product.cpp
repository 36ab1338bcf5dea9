// Rows 5 and 5b: matmul(A, A), in double; its workspace, and its numeric phase alone.

#include <weft/detail/runtime/memory/pool.hpp>

#include "building.hpp"
#include "products.hpp"

namespace bench {
namespace {

template <class B>
weft::csr<double, B> product_of(const weft::csr<double, B>& left, const weft::csr<double, B>& right) {
    return matmul(left, right);
}

template <class Arena, class Sparse>
measurement measure_factors(const Sparse& left, const Sparse& right, std::int64_t bytes_read) {
    const auto& peer_left = for_peers<typename Arena::peer_backend>(left);
    const auto& peer_right = for_peers<typename Arena::peer_backend>(right);
    return compete_to_build<Arena>(
        weft_builder("weft", [&] { return product_of(left, right); }),
        Arena::libraries_for(sparse_factors{pointers_of(peer_left), pointers_of(peer_right)}), bytes_read);
}

template <class Arena>
measurement measure_square(const pattern& shape) {
    const auto A = with_random_values<double, typename Arena::backend>(shape);
    return measure_factors<Arena>(A, A, bytes_of(A));
}

template <class B>
memory_use workspace_of_square(const weft::csr<double, B>& A) {
    constexpr std::int64_t word_bytes = 8;
    weft::csr<double, B> C;
    const auto peak = weft::detail::engine<B>::memory().peak_during([&] { C = product_of(A, A); });
    return {static_cast<std::int64_t>(peak) - bytes_of(C),
            bytes_of(C) + 4 * word_bytes * (C.rows() + C.cols()) + 16'000'000};
}

template <class Arena>
measurement measure_numeric_phase(const pattern& shape) {
    using B = typename Arena::backend;
    const auto A = with_random_values<double, B>(shape);
    const memory_use used = workspace_of_square(A);  // first, so that anything cached with A counts

    auto plan = symbolic(matmul(A, A));
    weft::csr<double, B> C;
    const builder numeric{"weft", [&] { plan.numeric(C, matmul(A, A)); }, [&] { return outcome_of(C); }};
    numeric.run();
    C.values() = std::numeric_limits<double>::quiet_NaN();  // the calls in place must write every value

    measurement result = compete_to_build<Arena>(
        numeric, {weft_builder("weft, both phases", [&] { return product_of(A, A); })}, bytes_of(A),
        writes::values);
    result.workspace = used;
    return result;
}

measurements on_each_matrix(const std::string& work, bool on_gpu, const settings& chosen,
                            measurement (*measure)(const pattern&)) {
    const auto side = [&](int standard) { return scaled_side(standard, 3, chosen); };
    const int log_nodes = static_cast<int>(std::log2(scaled(1 << (on_gpu ? 16 : 15), chosen)));
    return {named(work + ", 27-point", measure(stencil(side(on_gpu ? 80 : 40), 27))),
            named(work + ", 7-point", measure(stencil(side(128), 7))),
            named(work + ", power law", measure(power_law(log_nodes, 8)))};
}

}  // namespace

measurement measure_sparse_product(const settings& chosen, const pattern& left, const pattern& right) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        const auto a = with_random_values<double, typename Arena::backend>(left);
        const auto b = with_random_values<double, typename Arena::backend>(right);
        return measure_factors<Arena>(a, b, bytes_of(a) + bytes_of(b));
    });
}

measurements sparse_product(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        return on_each_matrix("A * A", Arena::on_gpu, chosen, measure_square<Arena>);
    });
}

measurements numeric_phase(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        return on_each_matrix("numeric A * A", Arena::on_gpu, chosen, measure_numeric_phase<Arena>);
    });
}

}  // namespace bench
