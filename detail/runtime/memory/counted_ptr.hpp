#pragma once

#include <atomic>
#include <utility>

// Shared ownership. std::shared_ptr would inline its release into every expression that holds an array.

namespace weft::detail {

/// An object that is deleted with its last `counted_ptr`.
class ref_counted {
public:
    ref_counted() = default;
    ref_counted(const ref_counted&) = delete;
    ref_counted& operator=(const ref_counted&) = delete;
    virtual ~ref_counted() = default;

    void retain() const noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }

    [[gnu::noinline]] void release() const noexcept {
        if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
    }

    [[nodiscard]] long owners() const noexcept { return owners_.load(std::memory_order_relaxed); }

private:
    mutable std::atomic<long> owners_{0};
};

template <class T>
class counted_ptr {
public:
    counted_ptr() = default;

    /// `value` lives as long as `owner` does. Without an owner, it is borrowed.
    counted_ptr(const T* value, const ref_counted* owner) noexcept : value_(value), owner_(owner) {
        if (owner_ != nullptr) owner_->retain();
    }

    counted_ptr(const counted_ptr& other) noexcept : counted_ptr(other.value_, other.owner_) {}
    counted_ptr(counted_ptr&& other) noexcept : value_(other.value_), owner_(other.owner_) {
        other.value_ = nullptr;
        other.owner_ = nullptr;
    }

    counted_ptr& operator=(counted_ptr other) noexcept {
        std::swap(value_, other.value_);
        std::swap(owner_, other.owner_);
        return *this;
    }

    ~counted_ptr() {
        if (owner_ != nullptr) owner_->release();
    }

    [[nodiscard]] const T* get() const { return value_; }
    const T& operator*() const { return *value_; }
    const T* operator->() const { return value_; }
    explicit operator bool() const { return value_ != nullptr; }
    bool operator==(const counted_ptr& other) const { return value_ == other.value_; }

    [[nodiscard]] bool has_other_owners() const { return owner_ != nullptr && owner_->owners() > 1; }

private:
    const T* value_ = nullptr;
    const ref_counted* owner_ = nullptr;
};

template <class T>
struct counted_value : ref_counted {
    T value;
    explicit counted_value(T&& given) : value(std::move(given)) {}
};

template <class T>
counted_ptr<T> share_value(T value) {
    const auto* held = new counted_value<T>(std::move(value));
    return {&held->value, held};
}

}  // namespace weft::detail
