#pragma once

#include <cstdint>

namespace weft::detail {

struct byte_range {
    std::intptr_t first = 0;
    std::intptr_t end = 0;
};

}  // namespace weft::detail
