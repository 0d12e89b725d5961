#pragma once

#include <cstdint>

namespace starling::cli {

/// 3 is kept for a run that stopped early and can be resumed.
enum class exit_status : std::uint8_t { done = 0, failed = 1, wrong_usage = 2 };

} // namespace starling::cli
