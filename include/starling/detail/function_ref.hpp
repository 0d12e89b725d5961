#pragma once

#include <concepts>

namespace starling::detail {

template <class Signature>
class function_ref;

/// Refers to a function object that outlives it. Code that takes one is compiled once for all of them.
template <class Result, class... Arguments>
class function_ref<Result(Arguments...)> {
public:
    template <std::invocable<Arguments...> Function>
        requires(!std::same_as<Function, function_ref>)
    function_ref(const Function& function) // NOLINT(google-explicit-constructor)
        : function_(&function), call_([](const void* held, Arguments... arguments) -> Result {
              return (*static_cast<const Function*>(held))(arguments...);
          }) {}

    Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

private:
    const void* function_;
    Result (*call_)(const void*, Arguments...);
};

} // namespace starling::detail
