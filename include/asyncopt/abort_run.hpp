#pragma once

#include <asyncopt/fitness_error.hpp>

#include <concepts>
#include <exception>
#include <typeinfo>
#include <utility>

namespace starling::asyncopt {

/// Thrown by a fitness, it ends the run, where any other exception is only that evaluation's failure. `minimize` then
/// throws the cause. A journal keeps all results so far, and the job that threw is made again when the run is resumed.
///
/// It is no `std::exception`, so that it passes the fitness's own handlers.
class abort_run {
public:
    /// Within a `catch` block, the cause is the exception being handled. Elsewhere it is a fitness_error.
    abort_run() : cause_(std::current_exception()) {}

    explicit abort_run(std::exception_ptr cause) : cause_(std::move(cause)) {}

    /// An exception that was caught by a reference to its base keeps its own type.
    template <std::derived_from<std::exception> Exception>
    explicit abort_run(const Exception& cause)
        : cause_(typeid(cause) != typeid(Exception) && std::current_exception() ? std::current_exception()
                                                                                : std::make_exception_ptr(cause)) {}

    [[noreturn]] void rethrow_cause() const {
        if (cause_) std::rethrow_exception(cause_);
        throw fitness_error("asyncopt: the fitness has aborted the run");
    }

private:
    std::exception_ptr cause_;
};

} // namespace starling::asyncopt
