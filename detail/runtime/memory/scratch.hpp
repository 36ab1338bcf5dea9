#pragma once

#include <weft/detail/runtime/memory/engine.hpp>

#include <cstddef>
#include <utility>

namespace weft::detail {

/// Memory for one scope. It borrows what an enclosing scope of the thread has `set_aside`, if that is enough,
/// so work that has begun to write need not fail for lack of it.
template <class B>
class scratch {
public:
    explicit scratch(int64_t bytes, pool& memory = engine<B>::memory()) : outer_(innermost_) {
        for (scratch* each = outer_; each != nullptr && bytes > 0; each = each->outer_) {
            if (each->is_free_ && each->bytes_ >= bytes && (owner_ == this || each->bytes_ < owner_->bytes_))
                owner_ = each;
        }
        if (owner_ == this) {
            if (bytes > 0) storage_ = buffer(memory, static_cast<std::size_t>(bytes));
            bytes_ = bytes;
        }
        owner_->is_free_ = false;
        innermost_ = this;
    }

    scratch(const scratch&) = delete;
    scratch& operator=(const scratch&) = delete;

    ~scratch() {
        set_aside();
        innermost_ = outer_;
    }

    [[nodiscard]] const buffer& storage() const { return owner_->storage_; }

    void set_aside() { owner_->is_free_ = true; }

private:
    static inline thread_local scratch* innermost_ = nullptr;
    scratch* outer_;
    scratch* owner_ = this;
    buffer storage_;
    int64_t bytes_ = 0;
    bool is_free_ = false;
};

}  // namespace weft::detail
