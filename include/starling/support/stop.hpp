#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <stop_token>
#include <string_view>

namespace starling::support {

/// Throws stopped_error if a stop has been requested. Long calls ask between pieces of their work.
inline void throw_if_stopped(std::string_view call, const std::stop_token& stop) {
    if (stop.stop_requested()) [[unlikely]]
        throw stopped_error(concat(call, ": stopped by its token"));
}

} // namespace starling::support
