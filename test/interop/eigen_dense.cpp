#include <weft/interop/eigen.hpp>

#include <utility>

#include "samples.hpp"

namespace {

using row_major_matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T, std::size_t Rank, class X>
constexpr bool wraps_as =
    std::same_as<decltype(weft::wrap(std::declval<X>())), weft::view<T, Rank, weft::backend::cpu>>;

template <class X>
floats read_by_eigen(const X& source) {
    floats elements;
    for (Eigen::Index i = 0; i != source.size(); ++i)
        elements.push_back(source.coeff(i / source.cols(), i % source.cols()));
    return elements;
}

}  // namespace

TEMPLATE_TEST_CASE("Eigen's matrices and their parts are read and written in place", "", Eigen::MatrixXf,
                   row_major_matrix) {
    TestType m{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};
    CHECK(weft::wrap(m).data() == m.data());
    CHECK(to_host(weft::wrap(m)) == read_by_eigen(m));
    CHECK(to_host(weft::wrap(m.transpose())) == read_by_eigen(m.transpose()));
    CHECK(to_host(weft::wrap(m.block(1, 1, 2, 3).array())) == floats{5, 6, 7, 9, 10, 11});
    CHECK(to_host(weft::wrap(m.row(1))) == floats{4, 5, 6, 7});
    CHECK(to_host(weft::wrap(m.col(1))) == floats{1, 5, 9});
    CHECK(to_host(weft::wrap(m.diagonal())) == floats{0, 5, 10});
    CHECK(weft::wrap(m.topRows(0)).cols() == 4);

    const Eigen::Ref<const TestType> corner = m.bottomRightCorner(2, 2);
    CHECK(to_host(weft::wrap(corner)) == floats{6, 7, 10, 11});

    weft::wrap(Eigen::Ref<TestType>(m.leftCols(3))) = transpose(weft::wrap(m.rightCols(3)));
    CHECK(read_by_eigen(m) == floats{1, 5, 9, 3, 2, 6, 10, 7, 3, 7, 11, 11});
}

TEST_CASE("the parts of complex elements are wrapped") {
    Eigen::MatrixXcf m{{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}};
    CHECK(to_host(weft::wrap(m.real())) == floats{1, 3, 5, 7});
    CHECK(to_host(weft::wrap(m.imag().row(1))) == floats{6, 8});
}

#if EIGEN_VERSION_AT_LEAST(3, 4, 90)  // before, an indexed view has no address
TEMPLATE_TEST_CASE("Eigen's indexed views are read and written in place", "", Eigen::MatrixXf,
                   row_major_matrix) {
    using Eigen::seq;
    TestType m{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};
    CHECK(to_host(weft::wrap(m(1, seq(0, 2, 2)))) == floats{4, 6});
    CHECK(to_host(weft::wrap(std::as_const(m)(1, seq(3, 0, -2)))) == floats{7, 5});
    CHECK(to_host(weft::wrap(m(seq(0, 2, 2), 1))) == floats{1, 9});
    CHECK(to_host(weft::wrap(m(1, seq(0, 2, 2)).transpose())) == floats{4, 6});
    CHECK(to_host(weft::wrap(std::as_const(m)(seq(0, 2, 2), 1).array())) == floats{1, 9});
    CHECK(to_host(weft::wrap(m(seq(0, 2, 2), seq(1, 3, 2)))) == floats{1, 3, 9, 11});
    weft::wrap(m(1, seq(0, 2, 2))) *= -1;
    CHECK(read_by_eigen(m) == floats{0, 1, 2, 3, -4, 5, -6, 7, 8, 9, 10, 11});
}
#endif

TEST_CASE("a Map's strides are followed") {
    const floats elements{0, 1, 2, 3, 4, 5, 6, 7};
    const Eigen::Map<const Eigen::Matrix2f, 0, Eigen::Stride<5, 2>> map(elements.data());
    CHECK(to_host(weft::wrap(map)) == floats{0, 5, 2, 7});
}

TEST_CASE("Eigen's const and rank carry over") {
    STATIC_REQUIRE(wraps_as<float, 2, Eigen::MatrixXf&>);
    STATIC_REQUIRE(wraps_as<float, 2, Eigen::MatrixBase<Eigen::MatrixXf>&>);
    STATIC_REQUIRE(wraps_as<float, 1, Eigen::RowVector3f&>);
    STATIC_REQUIRE(wraps_as<float, 1, Eigen::Map<Eigen::ArrayXf>>);
    STATIC_REQUIRE(wraps_as<const float, 2, const Eigen::MatrixXf&>);
    STATIC_REQUIRE(wraps_as<const float, 2, Eigen::Block<const Eigen::MatrixXf>>);
    STATIC_REQUIRE(wraps_as<const float, 2, Eigen::Transpose<const Eigen::MatrixXf>>);
    STATIC_REQUIRE(wraps_as<const float, 1, Eigen::Map<const Eigen::VectorXf>>);
    STATIC_REQUIRE(wraps_as<const float, 1, Eigen::Ref<const Eigen::VectorXf>&>);
}

TEST_CASE("arrays and views become Maps of the same elements") {
    auto m = numbered<weft::backend::cpu>(3, 4);
    STATIC_REQUIRE(std::derived_from<decltype(weft::as_eigen(m)), Eigen::Map<row_major_matrix>>);
    STATIC_REQUIRE(
        std::derived_from<decltype(weft::as_eigen(std::as_const(m))), Eigen::Map<const row_major_matrix>>);
    CHECK(weft::as_eigen(m).data() == m.data());
    CHECK(read_by_eigen(weft::as_eigen(m)) == to_host(m));
    CHECK(read_by_eigen(weft::as_eigen(transpose(m))) == to_host(transpose(m)));
    CHECK(read_by_eigen(weft::as_eigen(m(weft::all, slice(2, 3)))) == floats{2, 6, 10});

    weft::as_eigen(m(weft::all, 1)).setConstant(-1);
    CHECK(to_host(m) == floats{0, -1, 2, 3, 4, -1, 6, 7, 8, -1, 10, 11});

    const weft::vector<float, weft::backend::cpu> v{3, 4};
    CHECK(weft::as_eigen(v).squaredNorm() == 25);
    CHECK_REFUSED(weft::shape_error, "as_eigen: shape (2,) and strides (-1,) run backwards",
                  weft::as_eigen(weft::flip<0>(v)));
}

TEST_CASE("a Map keeps weft's storage alive, and assigning one to another writes elements") {
    auto m = numbered<weft::backend::cpu>(1, 2);
    const auto storage = watch_storage(m);
    {
        auto map = weft::as_eigen(m);
        map.setZero();
        m = decltype(m)();
        map = weft::as_eigen(numbered<weft::backend::cpu>(1, 2));
        REQUIRE_FALSE(storage.expired());
        CHECK(read_by_eigen(map) == floats{0, 1});
    }
    CHECK(storage.expired());
}

TEST_CASE("a Map takes part in Eigen's expressions, and binds to a Ref without a copy") {
    auto m = numbered<weft::backend::cpu>(2, 2);
    weft::vector<float, weft::backend::cpu> y(2);
    weft::as_eigen(y) = weft::as_eigen(m).lazyProduct(weft::as_eigen(m(1))) + 2 * weft::as_eigen(m(0));
    CHECK(to_host(y) == floats{3, 15});
    const Eigen::Ref<const row_major_matrix> reference = weft::as_eigen(m);
    CHECK(reference.data() == m.data());
}
