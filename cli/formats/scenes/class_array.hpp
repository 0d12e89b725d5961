#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

namespace starling::cli {

/// A class number for each point of a scene, 0 at first. It is held in pages: one of zeros takes no memory, and one of
/// numbers up to 255 a byte for each.
class class_array {
public:
    class_array() = default;
    explicit class_array(std::size_t size) : size_(size), pages_((size + page_size - 1) / page_size) {}

    explicit class_array(std::span<const int> numbers) : class_array(numbers.size()) {
        for (std::size_t point = 0; point < size_; ++point) set(point, numbers[point]);
    }

    [[nodiscard]] std::size_t size() const { return size_; }

    [[nodiscard]] int operator[](std::size_t point) const {
        const page& p = pages_[point / page_size];
        if (!p.bytes.empty()) return p.bytes[point % page_size];
        return p.ints.empty() ? 0 : p.ints[point % page_size];
    }

    void set(std::size_t point, int number) {
        page& p = pages_[point / page_size];
        if (p.bytes.empty() && p.ints.empty()) {
            if (number == 0) return;
            p.bytes.resize(page_size);
        }
        if (p.ints.empty() && (number < 0 || number > 255)) {
            p.ints.assign(p.bytes.begin(), p.bytes.end());
            p.bytes = std::vector<std::uint8_t>();
        }
        if (p.ints.empty()) {
            p.bytes[point % page_size] = static_cast<std::uint8_t>(number);
        } else {
            p.ints[point % page_size] = number;
        }
    }

    /// Writes the numbers from `first` on.
    void copy(std::size_t first, std::span<int> to) const {
        for (std::size_t i = 0; i < to.size(); ++i) to[i] = (*this)[first + i];
    }

    /// Calls `use(point, number)` wherever the number is not 0. It may set that point.
    template <std::invocable<std::size_t, int> Use>
    void for_each(const Use& use) const {
        for (std::size_t n = 0; n < pages_.size(); ++n) {
            if (pages_[n].bytes.empty() && pages_[n].ints.empty()) continue;
            for (std::size_t point = n * page_size; point < std::min(size_, (n + 1) * page_size); ++point) {
                if (const int number = (*this)[point]; number != 0) use(point, number);
            }
        }
    }

    /// How many are not 0.
    [[nodiscard]] std::size_t count() const {
        std::size_t count = 0;
        for_each([&](std::size_t /*point*/, int /*number*/) { ++count; });
        return count;
    }

    [[nodiscard]] int highest() const {
        int highest = 0;
        for_each([&](std::size_t /*point*/, int number) { highest = std::max(highest, number); });
        return highest;
    }

    /// The numbers that occur, without 0.
    [[nodiscard]] std::set<int> distinct() const {
        std::set<int> all;
        int last = 0;
        for_each([&](std::size_t /*point*/, int number) {
            if (number != last) all.insert(last = number);
        });
        return all;
    }

private:
    static constexpr std::size_t page_size = 1024;

    struct page {
        std::vector<std::uint8_t> bytes;
        std::vector<int> ints;
    };

    std::size_t size_ = 0;
    std::vector<page> pages_;
};

} // namespace starling::cli
