#pragma once

#include <cstdint>

namespace starling::cli {

enum class exit_status : std::uint8_t { done = 0, failed = 1, wrong_usage = 2, resumable = 3 };

} // namespace starling::cli
