#pragma once

#include <weft/detail/core/compiled.hpp>

#include <cstddef>

// What most code needs of a `pool`, without its headers.

namespace weft::detail {

class pool;

struct pool_block {
    void* handle = nullptr;  ///< an address or a cl_mem
    std::size_t bytes = 0;
    std::size_t era = 0;
};

WEFT_OUT_OF_LINE pool_block take_block(pool& from, std::size_t bytes);
WEFT_OUT_OF_LINE void give_back_block(pool& to, const pool_block& freed) noexcept;
WEFT_OUT_OF_LINE bool is_of_this_era(const pool& from, const pool_block& taken);
WEFT_OUT_OF_LINE void release_idle_blocks();

}  // namespace weft::detail
