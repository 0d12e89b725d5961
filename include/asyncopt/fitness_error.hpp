#pragma once

#include <starling/error.hpp>

namespace starling::asyncopt {

/// No evaluation succeeded, or none was confirmed. The message carries the cause.
class fitness_error : public error {
public:
    using error::error;
};

} // namespace starling::asyncopt
