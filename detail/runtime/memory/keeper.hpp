#pragma once

#include <utility>

namespace weft::detail {

/// Keeps values of any types at fixed addresses, until it ends.
class keeper {
public:
    keeper() = default;
    keeper(const keeper&) = delete;
    keeper& operator=(const keeper&) = delete;

    ~keeper() {
        if (last_ != nullptr) clear();
    }

    template <class T>
    [[gnu::noinline]] T& add(T value) {
        auto* added = new holder<T>(last_, std::move(value));
        last_ = added;
        return added->value;
    }

private:
    struct link {
        const link* before;

        explicit link(const link* last) : before(last) {}
        link(const link&) = delete;
        link& operator=(const link&) = delete;
        virtual ~link() = default;
    };

    template <class T>
    struct holder : link {
        T value;
        holder(const link* last, T&& given) : link(last), value(std::move(given)) {}
    };

    [[gnu::noinline]] void clear() {
        while (last_ != nullptr) delete std::exchange(last_, last_->before);
    }

    const link* last_ = nullptr;
};

}  // namespace weft::detail
