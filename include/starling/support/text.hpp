#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

namespace starling::support {

template <class T>
concept number = std::is_arithmetic_v<T> && !std::same_as<T, char> && !std::same_as<T, bool>;

template <class T>
concept text_part = number<T> || std::convertible_to<const T&, std::string_view>;

/// The shortest text that reads back as the same number, in any locale. `format` is passed on to std::to_chars.
template <number T, class... Format>
std::string to_text(T value, Format... format) {
    std::array<char, 352> buffer{}; // holds the largest double in fixed notation
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...).ptr};
}

inline std::string to_text(std::string_view text) {
    return std::string(text);
}

/// A view of a text part of any type. With it, all messages share one loop, which keeps them quick to compile.
struct text_piece {
    std::string_view text{};
    const void* value = nullptr;
    std::string (*write)(const void*) = nullptr;

    static text_piece of(std::string_view part) { return {part}; }
    template <number T>
    static text_piece of(const T& part) {
        return {{}, &part, [](const void* held) { return to_text(*static_cast<const T*>(held)); }};
    }
};

[[gnu::noinline]] inline std::string joined(std::initializer_list<text_piece> pieces) {
    std::string text;
    for (const text_piece& piece : pieces) text.append(piece.write != nullptr ? piece.write(piece.value) : piece.text);
    return text;
}

template <text_part... Parts>
std::string concat(const Parts&... parts) {
    return joined({text_piece::of(parts)...});
}

template <class Names>
    requires std::convertible_to<typename Names::value_type, std::string_view>
std::string comma_list(const Names& names) {
    std::string list;
    for (const std::string_view name : names) list.append(list.empty() ? "" : ", ").append(name);
    return list;
}

/// The number that all of `text` spells, if it spells one.
template <number T>
std::optional<T> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    T value{};
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (status != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

/// The parts of `text` between runs of `gaps`.
inline std::vector<std::string_view> words(std::string_view text, std::string_view gaps = " \t\r") {
    std::vector<std::string_view> found;
    for (std::size_t begin = text.find_first_not_of(gaps); begin != std::string_view::npos;) {
        const std::size_t end = std::min(text.find_first_of(gaps, begin), text.size());
        found.push_back(text.substr(begin, end - begin));
        begin = text.find_first_not_of(gaps, end);
    }
    return found;
}

/// Text from a file or another machine, made safe for a terminal.
inline std::string printable(std::string text) {
    for (char& c : text) {
        if ((static_cast<unsigned char>(c) < 0x20 && c != '\n' && c != '\t') || c == 0x7f) c = '?';
    }
    return text;
}

} // namespace starling::support
