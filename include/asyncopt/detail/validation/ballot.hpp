#pragma once

#include <asyncopt/detail/validation/rules.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

struct vote {
    worker_id worker = anonymous;
    observation judged;
    bool answerable = true; ///< false for a failure that may be bad luck
};

/// What workers have said about one point.
///
/// Failures agree with nothing: any two broken workers would otherwise outvote a true result.
class ballot {
public:
    [[nodiscard]] const std::vector<vote>& votes() const { return votes_; }

    [[nodiscard]] bool heard(worker_id worker) const {
        return worker != anonymous && std::ranges::count(votes_, worker, &vote::worker) > 0;
    }

    [[nodiscard]] std::int64_t voters() const {
        return std::ssize(votes_) - std::ranges::count(votes_, anonymous, &vote::worker);
    }

    void add(vote cast, const validation_rules& rules) {
        votes_.push_back(std::move(cast));
        count(rules);
    }

    void remove(worker_id worker, const validation_rules& rules) {
        std::erase_if(votes_, [&](const vote& cast) { return cast.worker == worker; });
        count(rules);
    }

    /// The size of the largest group of named workers that agree.
    [[nodiscard]] int support() const { return support_; }

    /// The named workers for whom the point failed.
    [[nodiscard]] int failures() const { return failures_; }

    [[nodiscard]] bool disputed() const { return disputed_; }

    /// Whether a vote is on the side of the largest group, which there is.
    [[nodiscard]] bool sides_with_most(const vote& cast, const validation_rules& rules) const {
        return rules.agree(cast.judged, votes_[pivot_].judged);
    }

    /// The worst vote of that group, so that nothing is gained by lying within the tolerance.
    [[nodiscard]] const vote& verdict(const validation_rules& rules) const {
        const vote* worst = &votes_[pivot_];
        for (const vote& cast : votes_) {
            if (cast.worker != anonymous && worst->judged < cast.judged && sides_with_most(cast, rules)) worst = &cast;
        }
        return *worst;
    }

    /// The worst vote that is no failure; null if there is none.
    [[nodiscard]] const vote* worst_claimed() const {
        const vote* worst = nullptr;
        for (const vote& cast : votes_) {
            if (!cast.judged.failed() && (worst == nullptr || worst->judged < cast.judged)) worst = &cast;
        }
        return worst;
    }

    [[nodiscard]] score best_claimed() const {
        score best;
        for (const vote& cast : votes_) best = std::min(best, cast.judged.rank());
        return best;
    }

private:
    void count(const validation_rules& rules) {
        support_ = failures_ = 0;
        disputed_ = false;
        for (std::size_t i = 0; i < votes_.size(); ++i) {
            const vote& cast = votes_[i];
            const bool both_failed = cast.judged.failed() && votes_.front().judged.failed();
            disputed_ = disputed_ || !(both_failed || rules.agree(cast.judged, votes_.front().judged));
            if (cast.worker == anonymous) continue;
            failures_ += cast.judged.failed() ? 1 : 0;
            const auto group = std::ranges::count_if(votes_, [&](const vote& other) {
                return other.worker != anonymous && rules.agree(cast.judged, other.judged);
            });
            if (group > support_) std::tie(support_, pivot_) = std::pair(static_cast<int>(group), i);
        }
    }

    std::vector<vote> votes_;
    std::size_t pivot_ = 0;
    int support_ = 0;
    int failures_ = 0;
    bool disputed_ = false;
};

} // namespace starling::asyncopt::detail
