#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The jobs in flight. Records are reused, so a steady run hardly allocates, and memory follows the number of open
/// jobs however long one of them stays out. Recent ids index a ring, and the few stragglers behind it are in a tree.
template <std::copyable Record>
class job_table {
public:
    /// `blank` is what a record holds before its first use.
    explicit job_table(Record blank) : blank_(std::move(blank)) {}

    [[nodiscard]] std::int64_t size() const { return std::ssize(records_) - std::ssize(spare_); }

    /// The record that the next `open` files. Filling it first means that a throw leaves no half-made job.
    Record& draft() {
        if (spare_.empty()) {
            records_.push_back(blank_);
            spare_.push_back(static_cast<slot>(records_.size() - 1));
        }
        return records_[spare_.back()];
    }

    /// Files the draft under `id`, which is above all earlier ids.
    void open(std::uint64_t id) {
        if (ring_.size() < 8 * records_.size()) grow();
        while (first_ < end_ && id - first_ >= ring_.size()) leave_ring();
        if (first_ == end_) first_ = id;
        end_ = id + 1;
        cell(id) = spare_.back();
        spare_.pop_back();
    }

    /// Null if no such job is open.
    Record* find(std::uint64_t id) { return place_of(id) != closed ? &records_[place_of(id)] : nullptr; }

    [[nodiscard]] const Record* find(std::uint64_t id) const {
        return place_of(id) != closed ? &records_[place_of(id)] : nullptr;
    }

    /// Takes a job out. Its record stays valid until the next `draft`. Null if no such job is open.
    const Record* close(std::uint64_t id) {
        const Record* const record = find(id);
        if (record == nullptr) return nullptr;
        spare_.push_back(id >= first_ ? std::exchange(cell(id), closed) : stragglers_.extract(id).mapped());
        return record;
    }

    /// The open jobs, oldest first.
    std::vector<std::uint64_t> ids() {
        while (first_ < end_) leave_ring();
        std::vector<std::uint64_t> open;
        open.reserve(stragglers_.size());
        for (const auto& [id, place] : stragglers_) open.push_back(id);
        return open;
    }

    /// The first open job with an id of at least `id`, or else the oldest. The table is not empty.
    std::pair<std::uint64_t, Record&> next_from(std::uint64_t id) {
        while (first_ < end_ && (stragglers_.empty() || stragglers_.rbegin()->first < id)) leave_ring();
        auto found = stragglers_.lower_bound(id);
        if (found == stragglers_.end()) found = stragglers_.begin();
        return {found->first, records_[found->second]};
    }

private:
    using slot = std::uint32_t;
    static constexpr slot closed = std::numeric_limits<slot>::max();

    slot& cell(std::uint64_t id) { return ring_[id & (ring_.size() - 1)]; }

    [[nodiscard]] slot place_of(std::uint64_t id) const {
        if (id >= first_) return id < end_ ? ring_[id & (ring_.size() - 1)] : closed;
        const auto found = stragglers_.find(id);
        return found != stragglers_.end() ? found->second : closed;
    }

    void leave_ring() {
        const slot place = std::exchange(cell(first_), closed);
        if (place != closed) stragglers_.emplace_hint(stragglers_.end(), first_, place);
        ++first_;
    }

    void grow() {
        const std::vector<slot> old =
            std::exchange(ring_, std::vector(std::max<std::size_t>(16, 2 * ring_.size()), closed));
        for (std::uint64_t id = first_; id < end_; ++id) cell(id) = old[id & (old.size() - 1)];
    }

    Record blank_;
    std::vector<Record> records_;
    std::vector<slot> spare_;
    std::vector<slot> ring_; ///< for the ids from first_ to end_; its size is a power of two
    std::map<std::uint64_t, slot> stragglers_;
    std::uint64_t first_ = 0;
    std::uint64_t end_ = 0;
};

} // namespace starling::asyncopt::detail
