#pragma once

#include "formats/tables/body.hpp"

#include <cstddef>
#include <cstdint>

namespace starling::cli {

enum class first_row_kind : std::uint8_t { data, probably_data, ambiguous, names };

/// Judges a first row that has numbers: it may be a point, or wavelengths, years or pandas' 0, 1, 2. One sign of a
/// header makes it ambiguous, and two make it names. In a cloud, an odd first point is more likely than an axis.
first_row_kind judge_first_row(const table_body& body, std::size_t row, bool is_cloud);

} // namespace starling::cli
