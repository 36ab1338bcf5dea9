#pragma once

#include <type_traits>

namespace weft::detail {

template <class Signature>
class function_ref;

/// A borrowed callable, so that the code that calls it need not be a template.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
public:
    template <class F>
    function_ref(const F& f) : callable_(&f), call_(call<F>) {}  // NOLINT(*-explicit-*)

    Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

private:
    template <class F>
    static Result call(const void* callable, Arguments... arguments) {
        return (*static_cast<const F*>(callable))(arguments...);
    }

    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace weft::detail
