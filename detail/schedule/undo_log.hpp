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
    undo_log() = default;
    undo_log(const undo_log&) = delete;
    undo_log& operator=(const undo_log&) = delete;

    ~undo_log() {
        if (recorder_ != nullptr) recorder_->end_undo();
    }

    template <node_of<node_kind::load> Target>
    void save(const Target& target) {
        using T = typename Target::value_type;
        const int64_t count = element_count(target.shape);
        if (count == 0) return;
        recorder_ = recorder_for<B>();
        if (recorder_ != nullptr && recorder_->capture != nullptr) return;  // a graph cannot fail half way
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
        if (recorder_ != nullptr) record_latest();
    }

    /// It allocates nothing.
    void restore() const {
        if (recorder_ != nullptr) {
            recorder_->has_half_a_fuse = true;
            return;
        }
        for (const step* each = latest_; each != nullptr; each = each->before) each->run(*each);
    }

private:
    struct step {
        const step* before;
        void (*run)(const step&);
    };

    void record_latest() const {
        recorder_->add_undo([&] { latest_->run(*latest_); });
    }

    template <class Statement>
    static void launch_as(kernel& work) {
        engine<B>::launch(static_cast<bound_kernel<Statement>&>(work));
    }

    template <class Value, class Target>
    static void launch_copy(const Value& value, const Target& target) {
        const auto copy = make_write(write<>{}, value, target);
        bound_kernel record(copy);
        constexpr auto start = launch_as<std::remove_const_t<decltype(copy)>>;
        if (active_recorder == nullptr || !active_recorder->took(record, start)) start(record);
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
    recorder* recorder_ = nullptr;  // if set, it is a replay that saves and restores
};

}  // namespace weft::detail
