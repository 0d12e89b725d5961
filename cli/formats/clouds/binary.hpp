#pragma once

#include "formats/stored_array.hpp"
#include <starling/support/mapped_file.hpp>
#include <starling/support/memory.hpp>

#include <bit>
#include <cstddef>
#include <string_view>

namespace starling::cli {

/// The little-endian number at a place that is known to lie within `bytes`.
template <support::number T>
T little_endian_at(std::string_view bytes, std::size_t place) {
    return number_reader<T, std::endian::native != std::endian::little>{}(bytes.data() + place);
}

/// Refuses a file whose points would not fit in memory once they are unpacked or parsed.
inline void require_room_to_unpack(const support::mapped_file& file, double bytes) {
    file.require(bytes <= support::memory_limit(), "its points would take ", static_cast<std::size_t>(bytes / 1e6) + 1,
                 " MB, but this process may have ", static_cast<std::size_t>(support::memory_limit() / 1e6),
                 " MB; cut the cloud into tiles, or allow the process more");
}

} // namespace starling::cli
