#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The jobs in flight, in order of their ids. Records are reused, so a steady run does not allocate, and memory
/// follows the number of open jobs however long one of them stays out. A look-up is a binary search.
template <std::copyable Record>
class job_table {
public:
    /// `blank` is what a record holds before its first use.
    explicit job_table(Record blank) : blank_(std::move(blank)) {}

    [[nodiscard]] std::int64_t size() const { return open_; }

    /// The record that the next `open` files. Filling it first means that a throw leaves no half-made job.
    Record& draft() {
        if (spare_.empty()) {
            records_.push_back(blank_);
            spare_.push_back(records_.size() - 1);
        }
        return records_[spare_.back()];
    }

    /// Files the draft under `id`, which is above all earlier ids.
    void open(std::uint64_t id) {
        entries_.emplace_back(id, spare_.back());
        spare_.pop_back();
        ++open_;
    }

    /// Null if no such job is open.
    Record* find(std::uint64_t id) {
        const auto found = lower_bound(id);
        return found == entries_.end() || found->id != id || found->slot == closed ? nullptr : &records_[found->slot];
    }

    /// The open jobs, oldest first.
    [[nodiscard]] std::vector<std::uint64_t> ids() const {
        std::vector<std::uint64_t> open;
        for (const entry& e : entries_) {
            if (e.slot != closed) open.push_back(e.id);
        }
        return open;
    }

    /// Takes a job out. Its record stays valid until the next `draft`. Null if no such job is open.
    const Record* close(std::uint64_t id) {
        const auto found = lower_bound(id);
        if (found == entries_.end() || found->id != id || found->slot == closed) return nullptr;
        const std::size_t slot = std::exchange(found->slot, closed);
        spare_.push_back(slot);
        --open_;
        if (size() == 0) {
            entries_.clear();
        } else if (std::ssize(entries_) > 2 * size()) {
            std::erase_if(entries_, [](const entry& e) { return e.slot == closed; });
        }
        return &records_[slot];
    }

    /// The first open job with an id of at least `id`, or else the oldest. The table is not empty.
    std::pair<std::uint64_t, Record&> next_from(std::uint64_t id) {
        const auto is_open = [](const entry& e) { return e.slot != closed; };
        auto found = std::find_if(lower_bound(id), entries_.end(), is_open);
        if (found == entries_.end()) found = std::ranges::find_if(entries_, is_open);
        return {found->id, records_[found->slot]};
    }

private:
    static constexpr std::size_t closed = std::numeric_limits<std::size_t>::max();

    struct entry {
        std::uint64_t id;
        std::size_t slot;
    };

    auto lower_bound(std::uint64_t id) { return std::ranges::lower_bound(entries_, id, {}, &entry::id); }

    Record blank_;
    std::vector<entry> entries_;
    std::vector<Record> records_;
    std::vector<std::size_t> spare_;
    std::int64_t open_ = 0;
};

} // namespace starling::asyncopt::detail
