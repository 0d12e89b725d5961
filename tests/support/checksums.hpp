#pragma once

#include <asyncopt/detail/journal/row.hpp>
#include <starling/support/text.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace support {

/// A journal's text, with the right checksum on each line whose last cell starts with an h.
inline std::string with_checksums(std::string_view text) {
    using starling::support::concat;
    std::string lines;
    std::uint32_t sum = 0;
    for (const std::string_view line : starling::support::words(text, "\n")) {
        const std::size_t comma = lines.empty() ? std::string_view::npos : line.rfind(",h");
        sum = starling::asyncopt::detail::chained_checksum(line.substr(0, comma), sum);
        lines += line.substr(0, comma);
        for (int shift = 28; shift >= 0 && comma != std::string_view::npos; shift -= 4)
            lines += concat(shift == 28 ? ",h" : "", std::string(1, "0123456789abcdef"[(sum >> shift) % 16]));
        lines += '\n';
    }
    if (!text.ends_with('\n') && !lines.empty()) lines.pop_back();
    return lines;
}

} // namespace support
