#pragma once

#include <graphml/detail/chunks.hpp>
#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace starling::graphml::detail {

/// A row-major matrix of floats with a row for each point, which starts without values.
class tall_matrix {
public:
    tall_matrix(std::string_view call, Index rows, Index columns) : rows_(rows), columns_(columns) {
        require_room(call, rows, columns);
        values_ = shared_array<float>(static_cast<std::size_t>(rows * columns));
    }

    static void require_room(std::string_view call, Index rows, Index columns) {
        require_memory(static_cast<double>(rows) * static_cast<double>(columns) * sizeof(float), call, ": a basis of ",
                       rows, " by ", columns);
    }

    [[nodiscard]] Index columns() const { return columns_; }
    [[nodiscard]] float* data(Index row = 0) const { return values_.data() + row * columns_; }
    [[nodiscard]] strided<float> rows(chunk c) const { return {data(c.first), c.size, columns_, columns_, 1}; }

    /// Threads that meet a fresh huge page together would each clear one. Here each touches pages of its own.
    void touch_pages(int threads) const {
        constexpr std::size_t page = huge_page / sizeof(float);
        if (threads > 1) for_each_piece(values_.size(), page, threads, [&](piece p) { values_[p.begin] = 0; });
    }

    /// The memory of the chunk that starts at this row, which may be past the last.
    [[nodiscard]] std::span<const float> chunk_at(Index first) const {
        return {data(first), static_cast<std::size_t>(std::min(chunk_rows, rows_ - first) * columns_)};
    }

private:
    Index rows_;
    Index columns_;
    shared_array<float> values_;
};

} // namespace starling::graphml::detail
