#pragma once

#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/runtime/memory/keeper.hpp>

namespace weft::detail {

/// Copies of the elements that statements are about to overwrite. It is for a `fuse` whose later statements
/// learn what memory they need only as they run.
template <class B>
class undo_log {
public:
    template <node_of<node_kind::load> Target>
    void save(const Target& target) {
        using T = typename Target::value_type;
        const int64_t count = element_count(target.shape);
        if (count == 0) return;
        if (active_recorder != nullptr) {
            recorder_ = active_recorder;
            return;
        }
        const buffer& values = copy_of(target);
        if constexpr (scattered<Target>) {
            // Its indices may be gone or changed by then.
            const shape_of_rank<1> list{count};
            const auto places = make_load<int64_t>(copy_of(detail::addresses_of(target)), list);
            restore_later(make_load<T>(values, list),
                          make_node<T>(load<0, 1>{target.op.storage, {0, {}, {1}}}, list,
                                       make_node<int64_t>(bound<trust_index>{}, list, places)));
        } else {
            restore_later(make_load<T>(values, target.shape), target);
        }
    }

    /// It allocates nothing.
    void restore() const {
        if (recorder_ != nullptr) recorder_->has_half_a_fuse = true;
        for (const step* each = latest_; each != nullptr; each = each->before) each->run(*each);
    }

private:
    struct step {
        const step* before;
        void (*run)(const step&);
    };

    template <class Value, class Target>
    static void launch_copy(const Value& value, const Target& target) {
        launch_on<engine<B>>(make_write(write<>{}, value, target));
    }

    template <class Value>
    const buffer& copy_of(const Value& value) {
        using T = typename Value::value_type;
        const buffer& copy = kept_.add(allocate<B, T>(element_count(value.shape)));
        launch_copy(value, make_load<T>(copy, value.shape));
        return copy;
    }

    template <class Value, class Target>
    void restore_later(const Value& value, const Target& target) {
        struct copy_back : step {
            Value from;
            Target to;
        };
        const auto run = [](const step& each) {
            const auto& copy = static_cast<const copy_back&>(each);
            launch_copy(copy.from, copy.to);
        };
        latest_ = &kept_.add(copy_back{{latest_, run}, value, target});
    }

    keeper kept_;
    const step* latest_ = nullptr;
    recorder* recorder_ = nullptr;  // if set, nothing runs, so nothing is saved
};

}  // namespace weft::detail
