#pragma once

#include <starling/support/mapped_file.hpp>
#include <starling/support/memory.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <utility>

namespace starling::cli {

/// The most bytes that an input may take in memory. As much again is left for what is read from them.
inline std::size_t input_memory_limit() {
    return static_cast<std::size_t>(support::memory_limit() / 2);
}

/// Gathers bytes until `read`, which fills the start of a span and returns how much, gives none. Returns nothing if
/// they exceed `limit`. It grows by realloc, which moves a large block without holding two copies.
template <std::invocable<std::span<char>> Read>
std::optional<support::mapped_file> read_to_end(std::string name, std::size_t limit, const Read& read) {
    std::unique_ptr<char, void (*)(void*)> bytes(nullptr, std::free);
    const auto reallocate = [&](std::size_t capacity) {
        char* const old = bytes.release();
        char* const moved = static_cast<char*>(std::realloc(old, capacity));
        bytes.reset(moved != nullptr ? moved : old);
        if (moved == nullptr) throw std::bad_alloc();
    };
    std::size_t size = 0;
    for (std::size_t capacity = 0, got = 1; got > 0; size += got) {
        if (size > limit) return std::nullopt;
        if (size == capacity) {
            capacity = std::min(size + size / 4 + 65'536, limit + 1);
            reallocate(capacity);
        }
        got = read(std::span(bytes.get() + size, capacity - size));
    }
    reallocate(size + 1);
    const std::string_view all(bytes.get(), size);
    return support::mapped_file(std::move(name), all, std::move(bytes));
}

} // namespace starling::cli
