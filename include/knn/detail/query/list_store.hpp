#pragma once

#include <knn/detail/query/per_collector.hpp>
#include <knn/detail/query/points.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace starling::knn::detail {

/// Lists of neighbours in the order in which they are found. Each collector fills blocks of its own.
template <real Scalar>
class list_store {
public:
    struct entry {
        std::uint32_t row;
        Scalar distance;
    };

    struct blocks {
        std::vector<shared_array<entry>> all;
        std::span<entry> room;
        std::size_t next_size = 256;
    };

    /// What a neighbour takes here and in the result together.
    static constexpr std::size_t bytes_each = sizeof(entry) + sizeof(Eigen::Index) + sizeof(Scalar);

    /// For `rows` rows of a result from `first_row`. They start empty.
    list_store(std::string_view call, std::size_t first_row, std::size_t rows)
        : call_(call), first_row_(first_row), lists_(rows) {}

    [[nodiscard]] std::span<const entry> of(std::size_t row) const { return lists_[row - first_row_]; }

    void prefetch(std::size_t row) const { support::prefetch<true>(&lists_[row - first_row_], 1); }

    /// Where a collector may write `size` entries.
    entry* room(blocks*& own, std::size_t size) {
        if (own == nullptr || own->room.size() < size) [[unlikely]]
            add_block(blocks_.of(own), size);
        return own->room.data();
    }

    /// Makes the first `size` of them a row's list.
    void keep(blocks& own, std::size_t row, std::size_t size) {
        lists_[row - first_row_] = own.room.first(size);
        own.room = own.room.subspan(size);
        if (own.room.size() >= 256) support::prefetch<true>(&own.room[192], 64); // for a later list
    }

private:
    [[gnu::noinline]] void add_block(blocks& own, std::size_t least) {
        const std::size_t filled = own.all.empty() ? 0 : own.all.back().size() - own.room.size();
        const std::size_t total = entries_.fetch_add(filled, std::memory_order_relaxed) + filled + least;
        require_memory(static_cast<double>(total * bytes_each), call_, ": the first ", total, " neighbours alone");
        own.room = own.all.emplace_back(std::max(least, own.next_size)).span();
        own.next_size = std::min<std::size_t>(16 * own.next_size, 8 * huge_page / sizeof(entry));
    }

    std::string_view call_;
    std::size_t first_row_;
    std::vector<std::span<const entry>> lists_;
    per_collector<blocks> blocks_;
    std::atomic<std::size_t> entries_ = 0;
};

} // namespace starling::knn::detail
