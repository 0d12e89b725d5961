#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// Points whose results the search itself needs. Each goes out again until it has been answered.
template <std::semiregular Genome>
class required_points {
public:
    [[nodiscard]] bool empty() const { return entries_.empty(); }
    [[nodiscard]] bool has_unsent() const { return std::ranges::count(entries_, unsent, &entry::due) > 0; }

    /// `owner` tells who wants it.
    void add(Genome x, int owner) { entries_.push_back({std::move(x), owner, next_tag_++, unsent}); }

    void cancel(int owner) {
        std::erase_if(entries_, [&](const entry& one) { return one.owner == owner; });
    }

    [[nodiscard]] bool awaits(int owner) const { return std::ranges::count(entries_, owner, &entry::owner) > 0; }

    /// A point and its tag for job number `job`: one that is not out, or that so many jobs have passed that it may be
    /// lost.
    std::optional<std::pair<Genome, std::uint64_t>> next(std::uint64_t job, std::int64_t in_flight) {
        const std::uint64_t patience = 16 + 4 * static_cast<std::uint64_t>(in_flight) + 2 * entries_.size();
        for (entry& one : entries_) {
            if (job < one.due) continue;
            one.due = job + patience;
            return std::pair(one.x, one.tag);
        }
        return std::nullopt;
    }

    void lose(std::uint64_t tag) {
        for (entry& one : entries_) one.due = one.tag == tag ? unsent : one.due;
    }

    void lose_all() {
        for (entry& one : entries_) one.due = unsent;
    }

    /// Its owner, unless it has been answered or cancelled.
    std::optional<int> answer(std::uint64_t tag) {
        const auto found = std::ranges::find(entries_, tag, &entry::tag);
        if (found == entries_.end()) return std::nullopt;
        const int owner = found->owner;
        entries_.erase(found);
        return owner;
    }

private:
    static constexpr std::uint64_t unsent = 0;

    struct entry {
        Genome x;
        int owner;
        std::uint64_t tag;
        std::uint64_t due; ///< the job from which on it goes out again
    };

    std::vector<entry> entries_;
    std::uint64_t next_tag_ = 0;
};

} // namespace starling::asyncopt::detail
