#pragma once

#include <asyncopt/detail/search/coded_space.hpp>
#include <asyncopt/observation.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/space.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace starling::asyncopt::detail {

/// The results of recent points of a discrete space, where updaters often propose the same point again.
///
/// If the budget could cover the whole space, the cache is *complete*: it keeps every point, those in flight too, and
/// so knows when none is left.
template <search_space Space>
class evaluation_cache {
    using genome = typename Space::genome_type;

    /// What the space's coding says of its points, if it counts them.
    struct points {
        static constexpr bool counted = requires(const Space& space) { coding<Space>::count(space, 0); };

        static std::optional<discrete_size> size([[maybe_unused]] const Space& space,
                                                 [[maybe_unused]] std::int64_t budget) {
            if constexpr (counted) return coding<Space>::count(space, budget);
            return std::nullopt;
        }
        static std::vector<double> key([[maybe_unused]] const genome& x) {
            if constexpr (counted) return coding<Space>::key(x);
            return {};
        }
        static genome nth([[maybe_unused]] const Space& space, [[maybe_unused]] double n) {
            if constexpr (counted) return coding<Space>::nth(space, n);
            return {};
        }
    };

public:
    /// Empty where points seldom repeat.
    static std::optional<evaluation_cache> start(const Space& space, std::int64_t budget) {
        const std::optional<discrete_size> size = points::size(space, budget);
        if (!size) return std::nullopt;
        evaluation_cache cache;
        const double affordable = budget > 0 ? static_cast<double>(budget) : 50'000;
        if (size->points <= std::min({affordable, 1e6, 1e7 / size->numbers}))
            cache.complete_ = static_cast<std::size_t>(size->points);
        cache.capacity_ = static_cast<std::size_t>(std::min(50'000.0, 1e6 / size->numbers));
        return cache;
    }

    [[nodiscard]] bool complete() const { return complete_ > 0; }

    /// Whether every point has been evaluated, or is in flight.
    [[nodiscard]] bool full() const { return complete_ > 0 && taken_ >= complete_; }

    [[nodiscard]] bool taken(const genome& x) const {
        const auto found = entries_.find(points::key(x));
        return found != entries_.end() && found->second.taken;
    }

    /// Null while a point that is taken has no result, or none that can be trusted.
    [[nodiscard]] const observation* find(const genome& x) const {
        const auto found = entries_.find(points::key(x));
        if (found == entries_.end() || !found->second.taken) return nullptr;
        const std::optional<observation>& known = found->second.result;
        return known ? &*known : nullptr;
    }

    /// The next point in order that is not taken; none unless the cache is complete.
    std::optional<genome> first_free(const Space& space) {
        for (std::size_t tried = 0; tried < complete_ && !full(); ++tried) {
            genome x = points::nth(space, static_cast<double>(cursor_++ % complete_));
            if (!taken(x)) return x;
        }
        return std::nullopt;
    }

    /// Counts the points that must not be evaluated as taken.
    template <std::predicate<const genome&> RuledOut>
    void exclude(const Space& space, const RuledOut& ruled_out) {
        for (std::size_t n = 0; n < complete_; ++n) {
            if (const genome x = points::nth(space, static_cast<double>(n)); ruled_out(x)) reserve(x);
        }
    }

    void reserve(const genome& x) {
        if (complete_ > 0) set_taken(entries_[points::key(x)], true);
    }

    /// No result will come.
    void release(const genome& x) {
        const auto found = entries_.find(points::key(x));
        if (found != entries_.end() && found->second.result.value_or(observation{}).failed())
            set_taken(found->second, false);
    }

    /// A failure may not happen again, so it takes two to settle a point; and eight, once one has not.
    void keep(const genome& x, const observation& result) {
        if (complete_ == 0 && entries_.size() >= capacity_) clear();
        if (complete_ == 0 && result.failed()) return;
        entry& own = entries_[points::key(x)];
        if (own.result && !own.result->failed()) return;
        own.result = result;
        own.failures += result.failed() ? 1 : 0;
        set_taken(own, !result.failed() || own.failures >= (flaky_ ? 8 : 2));
        if (!result.failed() && own.failures > 0 && !std::exchange(flaky_, true)) forget_failures();
    }

    void forget_failures() {
        for (auto& [key, own] : entries_) {
            if (!own.result || !own.result->failed()) continue;
            own.result.reset();
            own.failures = 0;
            set_taken(own, false);
        }
    }

    void clear() {
        entries_.clear();
        taken_ = 0;
    }

    /// Takes over what another knows, after a change of the budget.
    void absorb(const evaluation_cache& other) {
        entries_ = other.entries_;
        taken_ = other.taken_;
    }

private:
    struct entry {
        std::optional<observation> result{};
        bool taken = false;
        int failures = 0;
    };

    void set_taken(entry& own, bool taken) {
        if (own.taken == taken) return;
        own.taken = taken;
        taken_ = taken ? taken_ + 1 : taken_ - 1;
    }

    std::map<std::vector<double>, entry> entries_;
    std::size_t complete_ = 0; ///< the number of points; 0 if not all are kept
    std::size_t capacity_ = 0;
    std::size_t taken_ = 0;
    std::size_t cursor_ = 0;
    bool flaky_ = false;
};

} // namespace starling::asyncopt::detail
