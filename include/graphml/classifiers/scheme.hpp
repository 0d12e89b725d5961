#pragma once

#include <cstdint>

namespace starling::graphml {

/// How an MBO iteration starts and steps.
enum class scheme : std::uint8_t {
    implicit_steps, ///< from a fitted start; stable for any time step
    explicit_steps  ///< from a random start, as Meng and others published it; far less accurate with few labels
};

} // namespace starling::graphml
