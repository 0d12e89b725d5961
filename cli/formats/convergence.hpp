#pragma once

#include <asyncopt/result.hpp>

#include <cstdint>
#include <span>
#include <string>

namespace starling::cli {

/// The best feasible value against the evaluations, in characters; empty if there is none. The scale is logarithmic
/// if the values are positive and span more than a factor of 100.
std::string convergence_text(std::span<const asyncopt::improvement> history, std::int64_t evaluations);

} // namespace starling::cli
