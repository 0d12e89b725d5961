#pragma once

#include "formats/outputs.hpp"
#include "formats/scenes/raster.hpp"

#include <starling/detail/mapped_file.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace starling::cli {

using color = std::array<std::uint8_t, 3>;

/// Black for 0. A class has the same colour in every picture.
color color_of(int label);

/// One band for a picture that is all grey, and otherwise three.
raster read_png(const detail::mapped_file& file, bool as_labels);

void write_png(outputs& out, const std::string& path, std::span<const int> labels, std::size_t width);

} // namespace starling::cli
