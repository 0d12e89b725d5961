#pragma once

#include <asyncopt/detail/methods/portfolio/context.hpp>
#include <asyncopt/detail/methods/portfolio/descents.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace starling::asyncopt::detail {

enum class method : std::uint8_t { descent, wide_cma, narrow_cma, shade, scan };

/// Decides which method gets the next job.
///
/// Each has a standing claim, which keeps it going while it finds nothing, and a far larger bonus for lowering the best
/// value, which fades with each of its results that does not. Jobs are dealt in proportion, without chance.
class method_allocator {
public:
    method_allocator() { account(method::descent).heat = 1; } // it is quickest on most problems, so it opens

    method deal(const portfolio_context& now) {
        std::array<double, count> claims{};
        double total = 0;
        for (std::size_t i = 0; i < count; ++i) total += claims[i] = claim(static_cast<method>(i), now);
        std::size_t chosen = 0;
        for (std::size_t i = 0; i < count; ++i) {
            accounts_[i].owed += claims[i] / total;
            if (claims[i] > 0 && (claims[chosen] == 0 || accounts_[i].owed > accounts_[chosen].owed)) chosen = i;
        }
        accounts_[chosen].owed -= 1;
        return static_cast<method>(chosen);
    }

    /// `patience` is the number of results that the method usually needs for its next success.
    void record(method by, bool progress, double patience) {
        entry& own = account(by);
        own.heat = progress ? 1 : std::max(1e-9, own.heat * (1 - 1 / patience));
        own.streak = own.heat > 0.1 ? own.streak + 1 : 0;
        own.drought = progress ? 0 : own.drought + 1;
        if (progress) leader_ = by;
    }

private:
    static constexpr std::size_t count = 5;

    struct entry {
        double heat = 0;    ///< 1 just after a success
        double streak = 0;  ///< results since it was last cold
        double drought = 0; ///< results since its last success
        double owed = 0;
    };

    entry& account(method of) { return accounts_[static_cast<std::size_t>(of)]; }

    /// Spans of results are per dimension.
    struct terms {
        double early;   ///< the standing claim at the start
        double late;    ///< and after some hundreds of results
        double bonus;   ///< the claim added by a success
        double stamina; ///< the streak that halves the bonus: it may be a crawl that another method would cut short
        double hope;    ///< the drought that halves the standing claim
    };

    static constexpr double endless = 1e9;

    /// In the order of `method`. SHADE and wide CMA-ES pay off only at the end of long runs, so no drought counts.
    static constexpr std::array<terms, count> table{{{0.18, 0.36, 25, 200, 1000},
                                                     {0.35, 0.35, 3, 1000, endless},
                                                     {0.04, 0.04, 3, 1000, 1000},
                                                     {0.07, 0.35, 2, 1000, endless},
                                                     {0.08, 0.08, 1.5, 1000, 200}}};

    [[nodiscard]] double claim(method of, const portfolio_context& now) const {
        const auto d = static_cast<double>(now.domain.dimension());
        if (of == method::descent && now.domain.dimension() > descents::max_dimension) return 0;
        if (of == method::shade && static_cast<double>(now.budget) < 300 * d) return 0;
        const terms& its = table[static_cast<std::size_t>(of)];
        const entry& own = accounts_[static_cast<std::size_t>(of)];
        const auto fading = [&](double results, double half) { return 1 / (1 + std::pow(results / (half * d), 2)); };
        double base = std::lerp(its.late, its.early, fading(static_cast<double>(now.spent), 300));
        base /= 1 + own.drought / (its.hope * d);
        if (of == method::descent) base *= 10 / d; // repeated descents find less in more dimensions, and cost more
        if (of == leader_) base *= 1.5;
        return base + its.bonus * own.heat * fading(own.streak, its.stamina);
    }

    std::array<entry, count> accounts_{};
    method leader_ = method::descent; ///< who found the best point
};

} // namespace starling::asyncopt::detail
