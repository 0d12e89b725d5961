#pragma once

#include <asyncopt/detail/methods/common/operators.hpp>
#include <asyncopt/detail/methods/common/population.hpp>
#include <asyncopt/score.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/updaters/updater.hpp>
#include <starling/random.hpp>
#include <starling/support/require.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace starling::asyncopt {

/// The member that differential evolution adds its differences to.
enum class de_base : std::uint8_t { best, random, current };

/// Which coordinates of the mutant a trial takes: each by chance, or one unbroken run of them.
enum class de_crossover : std::uint8_t { binomial, exponential };

/// Asynchronous differential evolution.
///
/// Slots are served in turn. The mutant, base + weight * (the sum of `pairs` differences of distinct members), is
/// crossed with the slot's holder. A result competes with whoever holds the slot when it arrives.
struct differential_evolution {
    std::int64_t population = 100;
    de_base base = de_base::best;
    de_crossover crossover = de_crossover::binomial;
    int pairs = 1;
    double weight = 0.5;         ///< F
    double crossover_rate = 0.5; ///< CR

    [[nodiscard]] auto start(const region& domain, const run_plan& /*plan*/) const;
};

namespace detail {

class de_state {
public:
    de_state(const differential_evolution& settings, region domain)
        : settings_(settings), region_(std::move(domain)), members_(region_.dimension(), settings.population),
          picks_(static_cast<std::size_t>(2 * settings.pairs + (settings.base == de_base::random ? 2 : 1))) {}

    /// The memo is the slot.
    Eigen::Index ask(Eigen::VectorXd& x, random_stream& random) {
        const Eigen::Index slot = next_;
        next_ = next_ + 1 < members_.capacity() ? next_ + 1 : 0;
        if (members_.full()) {
            breed(slot, x, random);
        } else {
            x = region_.sample(random);
        }
        return slot;
    }

    void tell(const Eigen::VectorXd& x, score result, Eigen::Index slot) {
        if (members_.admits(slot, result)) members_.admit(slot, x, result);
    }

    [[nodiscard]] bool would_use(const Eigen::VectorXd& /*x*/, score result, Eigen::Index slot) const {
        return members_.admits(slot, result);
    }

    void adopt(const Eigen::VectorXd& x, score result) { tell(x, result, members_.worst()); }
    [[nodiscard]] std::int64_t population() const { return members_.capacity(); }

private:
    /// The picks are the slot, the pairs, and last the random base if there is one.
    void breed(Eigen::Index slot, Eigen::VectorXd& x, random_stream& random) {
        picks_.front() = slot;
        pick_distinct(picks_, 1, members_.size(), random);
        Eigen::Index base = slot;
        if (settings_.base == de_base::best) base = members_.best();
        if (settings_.base == de_base::random) base = picks_.back();
        const auto mutant = [&, start = members_[base].data()](Eigen::Index i) {
            double sum = members_[picks_[1]][i] - members_[picks_[2]][i];
            for (std::size_t k = 3; k + 1 < picks_.size(); k += 2)
                sum += members_[picks_[k]][i] - members_[picks_[k + 1]][i];
            return start[i] + settings_.weight * sum;
        };
        const auto holder = members_[slot];
        if (settings_.crossover == de_crossover::binomial) {
            binomial_crossover(x, mutant, holder, settings_.crossover_rate, region_, random);
            return;
        }
        x = holder;
        const Eigen::Index first = random.below(x.size());
        for (Eigen::Index k = 0; k < x.size() && (k == 0 || random.chance(settings_.crossover_rate)); ++k) {
            const Eigen::Index i = (first + k) % x.size();
            x[i] = kept_inside(mutant(i), holder[i], region_, i);
        }
    }

    differential_evolution settings_;
    region region_;
    detail::population members_;
    std::vector<Eigen::Index> picks_;
    Eigen::Index next_ = 0;
};

} // namespace detail

inline auto differential_evolution::start(const region& domain, const run_plan& /*plan*/) const {
    constexpr std::string_view call = "asyncopt::differential_evolution";
    support::require_between(call, "pairs", pairs, 1, 100);
    detail::checked_population(call, population, 2 * pairs + 2, domain);
    support::require_setting(weight > 0 && weight <= 2, call, "weight", weight,
                             " is out of range; use above 0, up to 2");
    support::require_between(call, "crossover_rate", crossover_rate, 0, 1);
    return detail::de_state(*this, domain);
}

} // namespace starling::asyncopt
