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

pool_block take_block(pool& from, std::size_t bytes);
void give_back_block(pool& to, const pool_block& freed) noexcept;
bool is_of_this_era(const pool& from, const pool_block& taken);
void release_idle_blocks();

}  // namespace weft::detail
