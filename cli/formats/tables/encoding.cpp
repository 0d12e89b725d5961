#include "formats/tables/encoding.hpp"

#include "formats/text.hpp"

#include <starling/support/memory.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>

#include <iconv.h>

namespace starling::cli {
namespace {

bool is_beyond_ascii(char c) {
    return static_cast<unsigned char>(c) > 127;
}

/// Nothing if the bytes are not in that encoding, which is UTF-8 or UTF-16.
std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
    std::string text(bytes.size() + bytes.size() / 2, '\0');
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw file_error(support::concat("this system's iconv cannot read ", encoding, "; save the file as UTF-8"));
    char* from = const_cast<char*>(bytes.data());
    char* to = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    if (unread > 0) return std::nullopt;
    text.resize(text.size() - room);
    return text;
}

} // namespace

support::mapped_file decoded_text(const support::mapped_file& file) {
    const std::string_view bytes = file.bytes();
    if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return file;
    support::require_memory(1.5 * static_cast<double>(bytes.size()), file.name());
    auto text = to_utf8(bytes, "UTF-16");
    if (!text) file.fail("it starts as UTF-16 does, but is truncated or damaged; save it again, as UTF-8");
    const auto owner = std::make_shared<const std::string>(*std::move(text));
    return {file.name(), *owner, owner};
}

bool is_utf8(std::string_view text) {
    return std::ranges::none_of(text, is_beyond_ascii) || to_utf8(text, "UTF-8");
}

std::string shown_cell(std::string_view text) {
    std::string start = shown(text);
    if (!is_utf8(start)) std::ranges::replace_if(start, is_beyond_ascii, '?');
    return start;
}

} // namespace starling::cli
