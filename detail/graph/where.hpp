#pragma once

#include <weft/detail/core/form.hpp>

#include <string_view>

namespace weft::detail {

struct where_operation {
    static constexpr std::string_view name = "where";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    static constexpr bool takes_integer_vectors = true;
    WEFT_FORM(anything, return a ? b : c;)
};

}  // namespace weft::detail
