#pragma once

#include <asyncopt/detail/search/repeats/samples.hpp>
#include <asyncopt/job.hpp>
#include <asyncopt/score.hpp>
#include <starling/detail/compiled.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// What repeats say about a recorded value.
enum class finding : std::uint8_t {
    open,           ///< more are needed
    reproduced,     ///< they give it again
    false_value,    ///< they agree on another
    noise,          ///< they vary
    workers_differ, ///< the value depends on the worker
    unverifiable,   ///< no quorum stands behind those that differ
};

/// A sequential test of whether a point's value holds. Repeats that agree settle it. After one that does not, the test
/// *inquires*: the point is evaluated alone, on one worker after another, until the cause shows.
///
/// Noise is the model's, so every worker has it. Where many samples agree and the rest scatter, the rest are false.
/// Under a validator, a repeat that differs counts only once a quorum has got the same from its seed.
template <starling::detail::lazy = void>
class repeat_test {
public:
    /// `quorum` is 1 without a validator.
    repeat_test(sample recorded, double tolerance, int quorum)
        : recorded_(std::move(recorded)), tolerance_(tolerance), quorum_(quorum) {}

    [[nodiscard]] const sample& recorded() const { return recorded_; }
    [[nodiscard]] bool inquires() const { return first_.has_value(); }

    /// The first repeat that differed, or else the record.
    [[nodiscard]] const sample& dissent() const { return first_ ? *first_ : recorded_; }

    /// Those of the inquiry.
    [[nodiscard]] std::span<const sample> samples() const { return samples_; }

    /// The largest difference that was within the tolerance.
    [[nodiscard]] double jitter() const { return jitter_; }

    /// Whether three repeats within the tolerance have all given the same.
    [[nodiscard]] bool lasts() const { return agreed_ >= 3 && !wavered_; }

    /// The seed that the next repeat must have, and the workers that have had it; none if it is to be fresh.
    [[nodiscard]] std::optional<std::uint64_t> seed() const {
        if (replays_) return recorded_.seed;
        return votes_.empty() ? std::nullopt : std::optional(votes_.front().seed);
    }

    [[nodiscard]] bool needs_witness() const { return !votes_.empty(); }

    [[nodiscard]] std::vector<worker_id> witnesses() const {
        if (replays_) return {recorded_.worker};
        std::vector<worker_id> workers(votes_.size());
        std::ranges::transform(votes_, workers.begin(), &sample::worker);
        return workers;
    }

    /// After six samples the same workers have their turns again, to show whether each keeps to its value.
    [[nodiscard]] worker_id turn() const {
        return samples_.size() >= 6 && !seed() ? samples_[samples_.size() - 6].worker : anonymous;
    }

    /// It is to take three repeats that agree, not one.
    void insist() { agreements_ = 3; }

    /// `alone`: the search has no other worker.
    finding add(const sample& taken, bool alone) {
        alone_ = alone;
        if (!votes_.empty()) return verify(taken);
        if (replays_) {
            const bool seeded =
                taken.seed == recorded_.seed && agree(taken, recorded_) && (alone || taken.worker != recorded_.worker);
            return seeded ? finding::noise : finding::false_value;
        }
        if (first_ && (taken.seed == first_->seed || std::ranges::count(samples_, taken.seed, &sample::seed) > 0))
            return finding::open; // a witness too many
        if (quorum_ == 1 || agree(taken, recorded_)) return accept(taken);
        return verify(taken);
    }

    /// The lowest and the highest sample of the inquiry.
    [[nodiscard]] std::pair<sample, sample> extremes() const {
        const auto [low, high] = std::ranges::minmax(samples_, {}, &sample::judged);
        return {low, high};
    }

    /// The sample of the inquiry with which most agree.
    [[nodiscard]] const sample& consensus() const {
        return *std::ranges::max_element(samples_, {}, [&](const sample& one) { return support(one); });
    }

    /// What can be said if no more repeats can be had.
    [[nodiscard]] finding so_far() const {
        if (replays_) return finding::false_value;
        if (!first_) return agreed_ > 0 ? finding::reproduced : finding::open;
        const bool enough = std::ssize(samples_) >= (quorum_ > 1 ? 2 : 5);
        return enough && support(consensus()) == 1 && support(recorded_) == 0 ? finding::noise : finding::open;
    }

private:
    [[nodiscard]] bool agree(const sample& a, const sample& b) const { return difference(a, b) <= tolerance_; }

    [[nodiscard]] std::ptrdiff_t support(const sample& one) const {
        return std::ranges::count_if(samples_, [&](const sample& other) { return agree(one, other); });
    }

    finding verify(const sample& taken) {
        const bool fresh = taken.worker != anonymous && std::ranges::count(votes_, taken.worker, &sample::worker) == 0;
        if (votes_.empty() || (fresh && taken.seed == votes_.front().seed)) votes_.push_back(taken);
        const auto seconds = [&](const sample& vote) { return agree(vote, votes_.back()); };
        const bool settled = std::ranges::count_if(votes_, seconds) >= quorum_;
        if (!settled && ++tries_ < quorum_ + 3) return finding::open;
        sample verdict = votes_.back();
        verdict.quorum = witnesses();
        votes_.clear();
        tries_ = 0;
        if (settled) return accept(verdict);
        return ++unsettled_ == 3 ? finding::unverifiable : finding::open;
    }

    /// The first repeat may have had company, which can be the cause, so it is no sample of the inquiry.
    finding accept(const sample& taken) {
        if (first_) {
            samples_.push_back(taken);
            const finding found = diagnose();
            // A rare value may belong to its seed.
            replays_ = found == finding::false_value && quorum_ == 1;
            return replays_ ? finding::open : found;
        }
        if (!agree(taken, recorded_)) {
            first_ = taken;
            // Noise that is near the tolerance would often pass for agreement.
            tolerance_ = std::min(tolerance_, difference(taken, recorded_) / 1000);
            return finding::open;
        }
        wavered_ = wavered_ || (agreed_ > 0 && taken.judged != latest_);
        latest_ = taken.judged;
        jitter_ = std::max(jitter_, difference(taken, recorded_));
        if (jitter_ > tolerance_ / 30) insist();
        return ++agreed_ >= agreements_ ? finding::reproduced : finding::open;
    }

    [[nodiscard]] finding diagnose() const {
        const std::ptrdiff_t count = std::ssize(samples_);
        const std::ptrdiff_t most = support(consensus());
        if (most == count) return count < 4 ? finding::open : verdict();
        if (alone_) return finding::noise;
        if (most == 1) return count >= (quorum_ > 1 ? 3 : split() ? 18 : 6) ? finding::noise : finding::open;
        return diagnose_ties(count, most);
    }

    [[nodiscard]] finding verdict() const {
        return agree(consensus(), recorded_) ? finding::reproduced : finding::false_value;
    }

    /// `most` of the samples agree, but not all.
    [[nodiscard]] finding diagnose_ties(std::ptrdiff_t count, std::ptrdiff_t most) const {
        // Coarse noise repeats several values; false ones seldom repeat.
        const auto unique = std::ranges::count_if(samples_, [&](const sample& one) { return support(one) == 1; });
        if (wavering_workers() >= 2 && most + unique < count) return finding::noise;
        if (count < 20 && two_steady_sides()) return second_turns() >= 8 ? finding::workers_differ : finding::open;
        if (count < 12) return finding::open;
        // One worker that never varies beside others that do: either side may be the wrong one.
        const auto steadiest = std::ranges::max(samples_, {}, [&](const sample& one) { return times_in_a_row(one); });
        if (const auto times = times_in_a_row(steadiest); times >= 4 && times == support(steadiest))
            return times >= 10 || count >= 30 ? finding::workers_differ : finding::open;
        return 3 * most >= 2 * count || (most >= 4 && most + unique == count) ? verdict() : finding::noise;
    }

    /// How often a sample's worker has given its value; 0 if it has also given another.
    [[nodiscard]] std::ptrdiff_t times_in_a_row(const sample& one) const {
        const auto wavers = [&](const sample& other) { return other.worker == one.worker && !agree(one, other); };
        return std::ranges::any_of(samples_, wavers) ? 0 : std::ranges::count(samples_, one.worker, &sample::worker);
    }

    [[nodiscard]] std::size_t wavering_workers() const {
        std::set<worker_id> workers;
        for (const sample& one : samples_) {
            if (times_in_a_row(one) == 0 && support(one) > 1) workers.insert(one.worker);
        }
        return workers.size();
    }

    /// Whether one gap takes up most of the values' range, as it would between the workers of two noisy models.
    [[nodiscard]] bool split() const {
        std::vector<double> values(samples_.size());
        std::ranges::transform(samples_, values.begin(), [](const sample& one) { return one.judged.value; });
        std::ranges::sort(values);
        const double most = 0.65 * (values.back() - values.front());
        return std::ranges::adjacent_find(values, [&](double low, double high) { return high - low > most; }) !=
               values.end();
    }

    /// Whether there are just two values, each from workers that never gave the other.
    [[nodiscard]] bool two_steady_sides() const {
        const auto [low, high] = extremes();
        return std::ranges::all_of(samples_, [&](const sample& one) {
            return (agree(one, low) || agree(one, high)) && times_in_a_row(one) > 0;
        });
    }

    /// The samples that were not their worker's first.
    [[nodiscard]] std::ptrdiff_t second_turns() const {
        std::set<worker_id> workers;
        for (const sample& one : samples_) workers.insert(one.worker);
        return std::ssize(samples_) - std::ssize(workers);
    }

    sample recorded_;
    double tolerance_;
    int quorum_;
    bool alone_ = false;
    bool replays_ = false; ///< the next repeat has the recorded value's seed
    int agreements_ = 1;
    int agreed_ = 0;
    score latest_;
    bool wavered_ = false; ///< of those that agreed
    std::optional<sample> first_;
    std::vector<sample> samples_;
    std::vector<sample> votes_; ///< on the seed that is being checked
    int tries_ = 0;
    int unsettled_ = 0; ///< seeds on which no quorum agreed
    double jitter_ = 0;
};

} // namespace starling::asyncopt::detail
