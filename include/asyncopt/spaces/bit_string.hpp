#pragma once

#include <starling/support/require.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace starling::asyncopt {

namespace detail {

inline constexpr int max_bits = 10'000'000;

/// A word whose lowest `count` bits are set, for a count from 0 to 64.
constexpr std::uint64_t low_bits(int count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

struct one_word {
    int size;
    std::uint64_t word;
};

} // namespace detail

/// Bits packed into words: bit i is bit i % 64 of word i / 64, and the bits past the end are 0.
/// Up to 64 need no allocation.
class bit_string {
public:
    bit_string() = default;

    /// All 0.
    explicit bit_string(int size) : size_(size) {
        support::require_between("asyncopt::bit_string", "size", size, 0, detail::max_bits);
        if (size > 64) rest_.resize(static_cast<std::size_t>(words() - 1));
    }

    /// From zeros and ones, bit 0 first.
    explicit bit_string(std::string_view text) : bit_string(static_cast<int>(text.size())) {
        for (int i = 0; const char digit : text) {
            support::require(digit == '0' || digit == '1', "asyncopt::bit_string: character ", i, " is '",
                             std::string_view(&digit, 1), "'; use 0 or 1");
            set(i++, digit == '1');
        }
    }

    explicit bit_string(detail::one_word whole) : first_(whole.word), size_(whole.size) {}

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] int words() const { return (size_ + 63) / 64; }
    [[nodiscard]] std::uint64_t word(int w) const { return w == 0 ? first_ : rest_[static_cast<std::size_t>(w - 1)]; }
    bool operator[](int i) const { return ((word(i >> 6) >> (i & 63)) & 1U) != 0; }

    /// The number of ones.
    [[nodiscard]] int count() const {
        int ones = std::popcount(first_);
        for (const std::uint64_t bits : rest_) ones += std::popcount(bits);
        return ones;
    }

    /// Bits past the end are dropped.
    void set_word(int w, std::uint64_t bits) {
        (w == 0 ? first_ : rest_[static_cast<std::size_t>(w - 1)]) = bits & detail::low_bits(size_ - 64 * w);
    }

    void flip(int i) { set_word(i >> 6, word(i >> 6) ^ (std::uint64_t{1} << (i & 63))); }

    void set(int i, bool one) {
        if ((*this)[i] != one) flip(i);
    }

    [[nodiscard]] std::string text() const {
        std::string digits;
        for (int i = 0; i < size_; ++i) digits += (*this)[i] ? '1' : '0';
        return digits;
    }

    friend bool operator==(const bit_string&, const bit_string&) = default;
    friend std::ostream& operator<<(std::ostream& out, const bit_string& x) { return out << x.text(); }

private:
    std::uint64_t first_ = 0;
    int size_ = 0;
    std::vector<std::uint64_t> rest_;
};

/// The number of places at which two strings of one size differ.
inline int hamming_distance(const bit_string& a, const bit_string& b) {
    support::require(a.size() == b.size(), "asyncopt::hamming_distance: one string has ", a.size(),
                     " bits and the other ", b.size());
    int distance = 0;
    for (int w = 0; w < a.words(); ++w) distance += std::popcount(a.word(w) ^ b.word(w));
    return distance;
}

} // namespace starling::asyncopt
