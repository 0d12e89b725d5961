#pragma once

#include <starling/support/memory.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace starling::knn::detail {

/// The id of each row of a dynamic index. Ids rise with rows, so a tie goes to the same point by either. An erased
/// point keeps its row until the table is made anew.
class id_table {
public:
    /// The live ids of `old`, and `added` more, with room for as many again.
    id_table(const id_table& old, std::size_t added)
        : ids_(2 * (old.size() + added) + 1024), is_erased_(ids_.size()), next_id_(old.next_id_) {
        for (std::size_t row = 0; row < old.rows_; ++row) {
            if (old.is_live(row)) ids_[rows_++] = old.ids_[row];
        }
        add(added);
    }

    id_table() = default;

    /// The rows in use, erased or not.
    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t size() const { return rows_ - erased_; }
    [[nodiscard]] std::size_t capacity() const { return ids_.size(); }
    [[nodiscard]] Eigen::Index next_id() const { return next_id_; }
    [[nodiscard]] bool is_live(std::size_t row) const { return !is_erased_[row]; }
    [[nodiscard]] support::shared_array<const Eigen::Index> ids() const { return ids_.frozen(); }

    /// None if it is unknown or gone.
    [[nodiscard]] std::optional<std::uint32_t> row_of(Eigen::Index id) const {
        if (id < 0 || id >= next_id_) return {};
        // There are no more rows after it than ids, and mostly just as many.
        std::size_t row = rows_ - std::min(rows_, static_cast<std::size_t>(next_id_ - id));
        if (row < rows_ && ids_[row] != id)
            row = static_cast<std::size_t>(std::lower_bound(&ids_[row], ids_.data() + rows_, id) - ids_.data());
        if (row == rows_ || ids_[row] != id || is_erased_[row]) return {};
        return static_cast<std::uint32_t>(row);
    }

    /// There must be room.
    void add(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) ids_[rows_++] = next_id_++;
    }

    /// Gives each row another id. These rise, and lie below `next_id`.
    void rename(std::span<const Eigen::Index> ids, Eigen::Index next_id) {
        std::ranges::copy(ids, ids_.data());
        next_id_ = next_id;
    }

    void erase(std::size_t row) {
        is_erased_[row] = true;
        ++erased_;
    }

private:
    support::shared_array<Eigen::Index> ids_;
    std::vector<bool> is_erased_;
    std::size_t rows_ = 0;
    std::size_t erased_ = 0;
    Eigen::Index next_id_ = 0;
};

} // namespace starling::knn::detail
