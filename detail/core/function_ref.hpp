#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace weft::detail {

template <class Signature>
class function_ref;

/// A borrowed callable, so that the code that calls it need not be a template.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
public:
    template <class F>
    function_ref(const F& f)  // NOLINT(*-explicit-*)
        : callable_(static_cast<const void*>(&f)), call_(call<F>) {}

    Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

    /// The same call, on a copy of the callable's `bytes`. It must be trivially copyable.
    function_ref copied_to(void* room, std::size_t bytes) const {
        function_ref copy = *this;
        copy.callable_ = std::memcpy(room, callable_, bytes);
        return copy;
    }

private:
    template <class F>
    static Result call(const void* callable, Arguments... arguments) {
        return (*static_cast<const F*>(callable))(arguments...);
    }

    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace weft::detail
