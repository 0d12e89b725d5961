#pragma once

#include <asyncopt/score.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace starling::asyncopt::detail {

/// The best scores that the updater believes, which show how large a gain is to be expected.
class top_scores {
public:
    void add(score believed) {
        scores_.insert(std::ranges::upper_bound(scores_, believed, std::less{}), believed);
        if (scores_.size() > 4 * depth) scores_.pop_back();
    }

    void remove(score believed) {
        if (const auto found = std::ranges::find(scores_, believed); found != scores_.end()) scores_.erase(found);
    }

    /// Whether a claim is clearly further ahead of the first than that is ahead of the eighth.
    [[nodiscard]] bool is_large_gain(score claim) const {
        if (scores_.size() < depth || scores_.front() <= claim) return false;
        const score first = scores_.front();
        return claim.feasible() != first.feasible() || gain(first, claim) > 1.25 * gain(scores_[depth - 1], first);
    }

private:
    static constexpr std::size_t depth = 8;

    std::vector<score> scores_;
};

} // namespace starling::asyncopt::detail
